import { z } from 'zod';

export const SCREENS = ['jobs', 'sweeps', 'submit', 'files', 'activity'] as const;

export const routeSchema = z.object({
  cluster: z.string(),
  screen: z.enum(SCREENS),
  sweep: z.string().optional(),
});
export type Route = z.output<typeof routeSchema>;

export const preferencesSchema = z.object({
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  /** The screen to reopen; null for the welcome screen. */
  route: routeSchema.nullable().default(null),
});
export type Preferences = z.output<typeof preferencesSchema>;

const parameterDraftSchema = z.object({
  name: z.string(),
  kind: z.enum(['list', 'range', 'factor']),
  values: z.string(),
  from: z.string(),
  to: z.string(),
  step: z.string(),
  raw: z.boolean(),
});
export type ParameterDraft = z.output<typeof parameterDraftSchema>;

/** The submit form exactly as typed, valid or not. */
export const sweepDraftSchema = z.object({
  name: z.string(),
  script: z.string(),
  parameters: z.array(parameterDraftSchema),
  resources: z.record(z.string(), z.string()),
  workdir: z.string(),
  setup: z.string(),
  repeats: z.string(),
  maxConcurrent: z.string(),
  telemetry: z.boolean(),
  intervalSeconds: z.string(),
});
export type SweepDraft = z.output<typeof sweepDraftSchema>;

/** The form for a new cluster exactly as typed. It never holds a secret. */
export const profileDraftSchema = z.record(z.string(), z.string());
export type ProfileDraft = z.output<typeof profileDraftSchema>;
