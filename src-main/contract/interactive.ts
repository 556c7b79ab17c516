import { z } from 'zod';
import type { Problem } from './common';
import { JOB_ID } from './jobs';
import type { RunState } from './sweeps';

/** Where a terminal is: by default on the login node. `interactive` is the id of an interactive job. */
export const placeSchema = z.object({
  cluster: z.string(),
  folder: z.string().optional(),
  job: z.string().regex(JOB_ID).optional(),
  interactive: z.string().optional(),
  worker: z.string().optional(),
});
export type Place = z.output<typeof placeSchema>;

export const terminalSizeSchema = z.object({ columns: z.int().min(1).max(10_000), rows: z.int().min(1).max(10_000) });
export type TerminalSize = z.output<typeof terminalSizeSchema>;

/** The `field` of the problem that a server has no session left. Asking with it set signs in a second time. */
export const SIGNS_IN_AGAIN = 'signsInAgain';

export interface Terminal {
  id: string;
  place: Place;
  title: string;
  state: 'opening' | 'open' | 'ended';
  exitCode: number | null;
  /** Why it could not be opened, or has broken off. */
  problem: Problem | null;
}

export interface Forward {
  cluster: string;
  job: string;
  /** Null for a socket in the job. */
  port: number | null;
  localPort: number;
}

/** An address in a job's log. */
export interface ServedPage {
  port: number;
  path: string;
}

export interface SshEntry {
  host: string;
  /** Its lines for an SSH config. */
  text: string;
}

/** An entry that is in Jobdeck's own file, and works while the app is open. */
export interface SavedSshEntry extends SshEntry {
  /** The user's SSH config, and the line that it still lacks. */
  configFile: string;
  missingLine: string | null;
  editorUrl: string;
}

export interface InteractiveJob {
  id: string;
  name: string;
  kind: 'shell' | 'jupyter' | 'command' | 'debug';
  cluster: string;
  createdAt: number;
  jobId: string | null;
  state: RunState;
  ended: boolean;
  reason: string | null;
  nodes: string[];
  /** When it reaches its time limit, by this computer's clock. */
  endsAt: number | null;
  /** From when on that is close. */
  warnsAt: number | null;
  /** Why it has failed, with the end of its log as `output`. */
  problem: Problem | null;
}

export const servesPage = ({ kind }: Pick<InteractiveJob, 'kind'>): boolean => kind === 'jupyter' || kind === 'command';

export type DebugJob = InteractiveJob & { warning: string | null };
/** The `field` of the problem that a debug job's set-up could change its run's files. */
export const ACCEPTS_SETUP = 'acceptsSetup';
