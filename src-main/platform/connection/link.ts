import type { LinkStatus } from '../../contract/clusters';
import { ActivityLog } from './activity-log';
import { localEnvironmentReady } from './local-environment';
import { LocalShell } from './local-shell';
import { spawnLocally } from './local-process';
import { startProgram, type Process, type Program } from './program';
import type { Command, Outcome, Shell } from './shell';
import type { Ask } from './sign-in';

/** The one way to a cluster. Commands connect by themselves where that needs no prompt. */
export interface Link extends Shell {
  readonly status: LinkStatus;
  readonly activity: ActivityLog;
  /** Called at each change of `status`. */
  onChange: () => void;
  /** Connects because the user asked, so it may prompt. Gives whom it is signed in as, and how. */
  connect(ask: Ask): Promise<string>;
  /** With `ask`, it signs in a second time for this program if the connection has no session left. */
  start(program: Program, ask?: Ask): Promise<Process>;
  /** Ends the connection, and stays offline until the next `connect`. */
  disconnect(): void;
  /** The computer has woken, or the network has changed: finds out at once whether the link still works. */
  wake(): void;
}

export class LocalLink implements Link {
  readonly status = { state: 'online' } as const;
  readonly activity = new ActivityLog();
  private readonly shell = new LocalShell();
  onChange = (): void => undefined;
  disconnect = (): void => undefined;
  wake = (): void => undefined;

  async run(command: Command): Promise<Outcome> {
    await localEnvironmentReady();
    return this.activity.record(command, () => this.shell.run(command));
  }

  async start(program: Program): Promise<Process> {
    await localEnvironmentReady();
    const spawn = (line: string) => spawnLocally('sh', ['-c', `exec ${line}`], program.terminal);
    return this.activity.recordStart(program, () => startProgram(spawn, program));
  }

  connect(): Promise<string> {
    return Promise.resolve('this computer');
  }
}
