import type { Api, AppEvent } from './calls';
import type { CommandName } from '../preferences';
import { JobdeckError, type Problem } from '../common';

export type Reply = { ok: true; value: unknown } | { ok: false; problem: Problem };

/** All that a host has to carry between the core and its user. */
export interface Bridge {
  call(name: string, input: unknown): Promise<Reply>;
  /** Returns the way to stop listening. */
  subscribe(listener: (event: AppEvent) => void): () => void;
}

/** What a desktop host adds. Cancelling the dialog gives no paths. */
export interface DesktopBridge extends Bridge {
  pickLocal(what: 'file' | 'files' | 'folder' | 'destination'): Promise<string[]>;
  /** Where a dropped file is; empty if that is not known. */
  pathOf(file: object): string;
  /** A line per cluster. */
  showInTray(lines: string[]): void;
  /** For the choices of the native menus. */
  onCommand(listener: (name: CommandName) => void): void;
}

export function valueOf(reply: Reply): unknown {
  if (!reply.ok) throw JobdeckError.from(reply.problem);
  return reply.value;
}

/** The typed API over a bridge. A failed call throws a `JobdeckError`. */
export function apiOver(bridge: Pick<Bridge, 'call'>): Api {
  return new Proxy({} as Api, {
    get: (_target, name) =>
      // Promise resolution probes for `then`, which is no call.
      name === 'then' ? undefined : async (input: unknown) => valueOf(await bridge.call(String(name), input)),
  });
}
