import { arch, homedir, release, type } from 'node:os';
import manifest from '../../../package.json';
import type { About, ClusterList, ClusterSummary } from '../../contract/clusters';
import type { AppEvent } from '../../contract/api/calls';
import { plural, type Problem } from '../../contract/common';
import { LogFile } from '../../platform/storage/log-file';

const LOG_LINES_COPIED = 60;

const { electron, node } = process.versions as { electron?: string; node: string };
const RUNTIME = `${electron ? `Electron ${electron}, ` : ''}Node.js ${node}, ${type()} ${release()} ${arch()}`;

/** It says how a cluster is reached, and not where, as whom, or with what set-up. */
function describe({ name, ssh, detected, link, pollSeconds, roster }: ClusterSummary): string {
  const facts = [
    [detected?.label ?? 'scheduler not known yet', detected?.version].filter(Boolean).join(' '),
    link.state,
    ssh ? `SSH client ${ssh.transport ?? 'automatic'}` : 'this computer',
    ssh?.jump && 'a jump host',
    ssh?.setup && 'a set-up line',
    roster && plural(roster.workers.length, 'worker'),
    `polled every ${pollSeconds} s`,
  ];
  return `  ${name}: ${facts.filter(Boolean).join(', ')}`;
}

/** Keeps the log of an open app, and makes the text for a bug report. Calls' inputs and commands never get into either. */
export class Diagnostics {
  private readonly log: LogFile;
  private readonly lastNews = new Map<string, string>();
  private clusters: Pick<ClusterList, 'clusters' | 'problem'> = { clusters: [], problem: null };

  constructor(
    private readonly home: string,
    private readonly writes: boolean,
  ) {
    this.log = new LogFile(home);
    this.note('app', `Jobdeck ${manifest.version} has started on ${RUNTIME}`);
  }

  about(): About {
    return { version: manifest.version, runtime: RUNTIME, dataFolder: this.home, logFile: this.log.path };
  }

  /** What the user got wrong is no news. */
  noteFailure(subject: string, { kind, message }: Problem): void {
    if (kind !== 'input') this.note(subject, message);
  }

  noteEvent(event: AppEvent): void {
    if (event.type === 'sweep' && event.sweep.problem) this.noteFailure(event.sweep.id, event.sweep.problem);
    if (event.type === 'jobs' && event.update.problem)
      this.noteFailure(`${event.update.cluster} jobs`, event.update.problem);
    if (event.type !== 'clusters') return;
    this.clusters = event.list;
    if (event.list.problem) this.noteFailure('profiles', event.list.problem);
    for (const { id, link } of event.list.clusters)
      if (link.state !== 'connecting') this.note(id, 'problem' in link ? link.problem.message : link.state);
  }

  async report(): Promise<string> {
    const lines = [
      `Jobdeck ${manifest.version} on ${RUNTIME}`,
      'Clusters:',
      ...this.clusters.clusters.map(describe),
      'The end of the log:',
      ...(await this.log.tail(LOG_LINES_COPIED)),
    ];
    return `${lines.join('\n').replaceAll(`${homedir()}/`, '~/')}\n`;
  }

  settled(): Promise<void> {
    return this.log.settled();
  }

  /** A failure that repeats with every poll is written once. */
  private note(subject: string, news: string): void {
    if (!this.writes || this.lastNews.get(subject) === news) return;
    this.lastNews.set(subject, news);
    // A set-up line may hold a token, and an error may quote it.
    const setups = this.clusters.clusters.flatMap(({ ssh }) => ssh?.setup || []);
    this.log.write(`${subject}: ${setups.reduce((text, line) => text.replaceAll(line, '…'), news)}`);
  }
}
