import type { LinkStatus } from '../contract/clusters';
import { LocalShell } from './local-shell';
import type { Shell } from './shell';
import type { Ask } from './sign-in';

/** The one way to a cluster. Commands connect by themselves where that needs no prompt. */
export interface Link extends Shell {
  readonly status: LinkStatus;
  /** Called at each change of `status`. */
  onChange: () => void;
  /** Connects because the user asked, so it may prompt. Gives whom it is signed in as. */
  connect(ask: Ask): Promise<string>;
  /** Ends the connection, and stays offline until the next `connect`. */
  disconnect(): void;
}

export class LocalLink extends LocalShell implements Link {
  readonly status = { state: 'online' } as const;
  onChange = (): void => undefined;

  connect(): Promise<string> {
    return Promise.resolve('this computer');
  }

  disconnect(): void {
    // There is nothing to end.
  }
}
