import type { ActivityEntry } from '../../contract/clusters';
import { toProblem } from '../../contract/common';
import type { Process, Program } from './program';
import { abridged, shownScript, type Command, type Outcome } from './shell';

const ENTRIES_KEPT = 1000;
const REPEATS_KEPT = 100;
const OUTPUT_BYTES = 3000;

function outputOf({ bulk }: Command, { stdout, stderr }: Outcome): string {
  const shown = bulk ? 0 : Math.min(stdout.length, OUTPUT_BYTES);
  const rest = stdout.length > shown ? `${shown > 0 ? '\n' : ''}… (${stdout.length - shown} bytes not shown)\n` : '';
  return stdout.subarray(0, shown).toString() + rest + abridged(stderr, OUTPUT_BYTES);
}

/** The latest commands sent to one cluster, in memory only. Answers to prompts never pass through here. */
export class ActivityLog {
  private readonly entries: ActivityEntry[] = [];
  private revision = 0;

  /** The entries that are new or have changed since that revision. */
  since(revision: number): ActivityEntry[] {
    return this.entries.filter((entry) => entry.revision > revision);
  }

  /** Notes a command, and later how its work came out. */
  async record(command: Command, work: () => Promise<Outcome>): Promise<Outcome> {
    const startedAt = Date.now();
    const entry: ActivityEntry = {
      id: ++this.revision,
      revision: this.revision,
      startedAt: startedAt / 1000,
      label: command.label,
      command: shownScript(command, 8000),
      status: 'running',
      exitCode: null,
      milliseconds: null,
      output: '',
    };
    if (this.entries.push(entry) > ENTRIES_KEPT) this.dropOne(command.label);
    const settle = (changes: Partial<ActivityEntry>): void => {
      Object.assign(entry, changes, { milliseconds: Date.now() - startedAt, revision: ++this.revision });
    };
    try {
      const outcome = await work();
      settle({ status: 'exited', exitCode: outcome.exitCode, output: outputOf(command, outcome) });
      return outcome;
    } catch (error) {
      settle({ status: 'lost', output: toProblem(error).message });
      throw error;
    }
  }

  /** Notes how a program is reached, and nothing of what it is given or prints. */
  async recordStart({ label, hop, terminal }: Program, start: () => Promise<Process>): Promise<Process> {
    const starting = start();
    const script = hop?.('sh', terminal !== undefined) ?? 'sh';
    await this.record({ label, script }, () =>
      starting.then(() => ({ stdout: Buffer.alloc(0), stderr: '', exitCode: 0 })),
    );
    return starting;
  }

  /** A followed log or a long transfer makes room among its own entries, and leaves the rest of the story. */
  private dropOne(label: string): void {
    const repeats = this.entries.filter((entry) => entry.label === label);
    const [oldest] = repeats.length > REPEATS_KEPT ? repeats : this.entries;
    if (oldest) this.entries.splice(this.entries.indexOf(oldest), 1);
  }
}
