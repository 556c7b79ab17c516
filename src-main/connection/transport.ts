import type { Readable, Writable } from 'node:stream';
import { JobdeckError } from '../contract/problem';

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
  /** Resolves with the cause once the connection is gone. */
  closed: Promise<string>;
  close(): void;
}

export function connectionError(message: string, hint?: string): JobdeckError {
  return new JobdeckError('connection', message, { hint });
}

export function signInError(message: string, hint?: string): JobdeckError {
  return new JobdeckError('sign-in', message, { hint });
}
