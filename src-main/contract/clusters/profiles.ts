// What is saved of a cluster.
import { z } from 'zod';

export const slotCount = z.int('must be a whole number').min(0, 'cannot be negative').max(4096, 'can be at most 4,096');

export const workerHost = z
  .string()
  .trim()
  .regex(/^\w[\w.@-]{0,63}(:\d{1,5})?$/, "must be an alias from the head's SSH config, or [user@]host[:port]");

/** Whether each run is given one GPU; null to go by the number of slots. */
const assignsGpus = z.boolean().nullable().default(null);

/** A paused machine starts no runs, and keeps its number of slots. */
const paused = z.boolean().optional();

/** The machines of a pool. The head's slots are those of the profile. */
const workerSettingsSchema = z.object({
  workers: z
    .array(z.object({ host: workerHost, slots: slotCount, assignsGpus, paused }))
    .max(100, 'can be at most 100')
    .refine((workers) => new Set(workers.map(({ host }) => host)).size === workers.length, 'name one host twice'),
  headAssignsGpus: assignsGpus,
  headPaused: paused,
});
export type WorkerSettings = z.output<typeof workerSettingsSchema>;

const line = z.string().trim().regex(/^.*$/, 'must be a single line');

export const TRANSPORTS = ['ssh2', 'openssh'] as const;
export type TransportName = (typeof TRANSPORTS)[number];
const address = line.regex(/^(?!-)[^\s'"`$;|&<>()]*$/, 'must be an alias from your SSH config, or [user@]host[:port]');

export const sshSettingsSchema = z.object({
  /** An alias from the SSH config, or `[user@]host[:port]`. */
  host: address.min(1, 'is required'),
  /** Hosts to pass first, separated by commas, as for `ssh -J`. */
  jump: address.nullable().default(null),
  /** Null to choose by what the host needs. */
  transport: z.enum(TRANSPORTS).nullable().default(null),
  configFile: line.nullable().default(null),
  identityFile: line.nullable().default(null),
  /** Runs in the login shell before anything else, as `module load slurm` may have to. */
  setup: line.nullable().default(null),
});
export type SshSettings = z.output<typeof sshSettingsSchema>;

export const profileSettingsSchema = z.object({
  name: line.min(1, 'is required').max(60, 'can have at most 60 characters'),
  /** Null for this computer. */
  ssh: sshSettingsSchema.nullable(),
  /** Null to detect it. */
  scheduler: z.string().nullable().default(null),
  /** Where one login reaches several Slurm clusters: the one to use, as for `sbatch --clusters`. */
  slurmCluster: line.regex(/^\w[\w.-]*$/, 'must be the name of one cluster').optional(),
  /** Where sweeps go on the cluster; null for the default. */
  root: line.nullable().default(null),
  /** 0 refreshes only on request. */
  pollSeconds: z.int('must be a whole number of seconds').min(0, 'cannot be negative').max(86400).default(60),
  /** How many jobs the head of a pool runs at once; null for one per core, or for none if it has workers. */
  slots: slotCount.nullable().default(null),
  /** A pool's workers, under the key of format 1. Left out, those that are saved stay. */
  roster: workerSettingsSchema.optional(),
  /** Set-up lines for sweeps, by name. Left out, those that are saved stay. */
  setups: z.record(z.string(), z.string()).optional(),
});
export type ProfileSettings = z.output<typeof profileSettingsSchema>;

/** In milliseconds. A pool's head keeps the latest of each, so that no process or computer undoes another's change. */
const poolChangesSchema = z.object({ slots: z.int().min(0), roster: z.int().min(0) });
export type PoolChanges = z.output<typeof poolChangesSchema>;

/** The id never changes, so that sweeps and drafts survive a new name. */
export const profileSchema = profileSettingsSchema.extend({
  id: z.string().regex(/^[\w-]+$/),
  changedAt: poolChangesSchema.optional(),
});
export type Profile = z.output<typeof profileSchema>;

export interface ProfileExport {
  text: string;
  /** Says which secrets are not in it. */
  leftOut: string[];
}

/** Whatever decides whose job ids a profile sees. Stored jobs are filed under it. */
export const jobSourceOf = ({ ssh, scheduler, slurmCluster }: Profile): string =>
  `${ssh?.host ?? ''} ${scheduler ?? ''}${slurmCluster ? ` ${slurmCluster}` : ''}`;
