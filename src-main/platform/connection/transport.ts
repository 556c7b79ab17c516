import type { Readable, Writable } from 'node:stream';
import { JobdeckError } from '../../contract/common';
import type { Spawn } from './program';

/** Long enough to find a phone and approve a push. */
export const SIGN_IN_SILENCE_SECONDS = 120;
export const CANCELLED = 'Signing in was cancelled.';

/** A dead link is noticed after one interval more than this count. The system's ssh takes whole seconds only. */
export interface Keepalive {
  seconds: number;
  count: number;
}

/** A running `sh` on the other side. */
export interface Channel {
  input: Writable;
  output: Readable;
  close(): void;
}

/** One signed-in connection. */
export interface Transport {
  /** Starts another `sh`. Servers may refuse all but the first. */
  open(): Promise<Channel>;
  /** Starts a command line in a session of its own. */
  spawn: Spawn;
  /** Resolves with the cause once the connection is gone. */
  closed: Promise<string>;
  close(): void;
  /** Set where nothing would notice a dead link unless commands are sent. */
  lacksKeepalive?: boolean;
}

export function connectionError(message: string, hint?: string): JobdeckError {
  return new JobdeckError('connection', message, { hint });
}

export function signInError(message: string, hint?: string): JobdeckError {
  return new JobdeckError('sign-in', message, { hint });
}
