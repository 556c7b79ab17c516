import { titleOf, type ClusterSummary, type Profile, type SchedulerInfo } from '../../contract/clusters';
import { join } from 'node:path';
import { resolveFolder } from '../../platform/connection/files';
import type { Link } from '../../platform/connection/link';
import { quote } from '../../platform/connection/quote';
import { runForText } from '../../platform/connection/shell';
import { openScheduler } from '../../schedulers/registry';
import type { Scheduler } from '../../schedulers/scheduler';
import { ClusterClock } from './cluster-clock';

const REMOTE_ROOT = '~/jobdeck';
const REMOTE_QUEUE = '"$HOME"/.jobdeck/queue';

/** A profile at work: its one connection, and the scheduler behind it. */
export class Cluster {
  readonly clock: ClusterClock;
  private opened: Promise<Scheduler> | null = null;
  private detected: SchedulerInfo | null = null;
  private user: string | null = null;
  private foundFolder: string | null = null;
  private readonly folders = new Map<string, string>();

  constructor(
    public profile: Profile,
    readonly link: Link,
    private readonly home: string,
    private readonly onChange: () => void,
  ) {
    this.clock = new ClusterClock(link);
  }

  get id(): string {
    return this.profile.id;
  }

  /** Its name in messages. */
  get title(): string {
    return titleOf(this.profile);
  }

  summary(): ClusterSummary {
    return { ...this.profile, link: this.link.status, detected: this.detected };
  }

  scheduler(): Promise<Scheduler> {
    this.opened ??= this.open();
    return this.opened;
  }

  /** The absolute folder that holds sweeps: the one given, else the profile's, else the default. */
  async sweepRoot(given?: string): Promise<string> {
    const typed = given || this.profile.root || (this.profile.ssh ? REMOTE_ROOT : null);
    if (typed === null) return join(this.home, 'runs');
    const folder = this.folders.get(typed) ?? (await resolveFolder(this.link, typed));
    this.folders.set(typed, folder);
    return folder;
  }

  async userName(): Promise<string> {
    return (this.user ??= (
      await runForText(this.link, { label: 'Asking for the user name', script: 'id -un' })
    ).trim());
  }

  /** `word` is a shell word. A folder that was found is not looked for again. */
  async hasFolder(word: string): Promise<boolean> {
    if (word === this.foundFolder) return true;
    const { exitCode } = await this.link.run({ label: 'Looking for the working folder', script: `[ -d ${word} ]` });
    if (exitCode === 0) this.foundFolder = word;
    return exitCode === 0;
  }

  private async open(): Promise<Scheduler> {
    try {
      const scheduler = await openScheduler(this.link, {
        queueFolder: this.profile.ssh ? REMOTE_QUEUE : quote(join(this.home, 'queue')),
        profile: () => this.profile,
      });
      this.detected = scheduler.info;
      this.onChange();
      return scheduler;
    } catch (error) {
      this.opened = null;
      throw error;
    }
  }
}
