import type { Cluster } from '../../clusters/cluster';
import { writeFileLine } from '../../../platform/connection/files';
import { quote } from '../../../platform/connection/quote';
import { runForText } from '../../../platform/connection/shell';
import type { Job } from '../../../contract/jobs';
import { failure, JobdeckError, plural, toProblem } from '../../../contract/common';
import { recordingFolder } from '../../../schedulers/runner/layout';
import { samplerFiles } from '../../../schedulers/runner/sampler-files';
import { logCounters } from './counter-log';
import type { Inspector } from '../../details/inspector';
import { paceOf } from '../../details/recent';

const INTERVAL_SECONDS = 10;
/** After this many readings in a row without an answer, it waits until the chart is looked at again. */
const MOST_MISSES = 5;

export const folderOf = async (cluster: Cluster, job: Job): Promise<string> =>
  recordingFolder(await cluster.sweepRoot(), job.id, job.startedAt ?? 0);

export const countersNote = (cluster: Cluster): string =>
  `The scheduler's own counters are read every ${paceOf(cluster)} s while Jobdeck is open. They have no GPUs.`;

/** Records jobs that were started without a sampler: by attaching one, and else from the scheduler's counters. */
export class Recorder {
  private readonly polls = new Map<string, NodeJS.Timeout>();
  private isClosed = false;

  constructor(private readonly inspector: Inspector) {}

  /** Says how it records. */
  async start(cluster: Cluster, job: Job): Promise<string> {
    const [scheduler, folder] = await Promise.all([cluster.scheduler(), folderOf(cluster, job)]);
    if (!scheduler.attach) throw failure(`${scheduler.info.label} cannot add a sampler to a job that has started.`);
    // The folder "attaching" keeps a second click or process from starting a second sampler.
    const files = Object.entries(samplerFiles({ onNode: scheduler.batch.sampling.onNode }));
    const script = `mkdir -p ${quote(folder)} && cd ${quote(folder)} || exit
find attaching -prune -mmin +2 -exec rmdir {} \\; 2>/dev/null
if ls | grep -q '^cpu-' || [ -d attaching ]; then echo taken && exit; fi
mkdir attaching && ${files.map(([name, text]) => writeFileLine(name, text)).join(' && ')}`;
    if ((await runForText(cluster.link, { label: 'Writing the sampler', script })).includes('taken'))
      return `Job ${job.id} is already being recorded.`;
    try {
      await scheduler.attach(job, { sampler: `${folder}/sampler.sh`, folder, seconds: INTERVAL_SECONDS });
      return `A sampler records job ${job.id} on ${plural(job.nodes.length, 'node')} until it ends.`;
    } catch (error) {
      const problem = toProblem(error);
      if (!(await this.read(cluster, job)))
        throw JobdeckError.from({
          ...problem,
          hint: 'The site may not allow it. Jobs that Jobdeck submits record themselves.',
        });
      this.follow(cluster, job);
      return `${problem.message.replace(/\.?$/, '.')} ${countersNote(cluster)}`;
    } finally {
      const release = { label: 'Tidying up', script: `rmdir ${quote(`${folder}/attaching`)}` };
      await cluster.link.run(release).catch(() => undefined);
    }
  }

  /** Goes on reading the scheduler's counters until the job ends. */
  private follow(cluster: Cluster, job: Job, misses = 0): void {
    const key = `${cluster.id} ${job.id}`;
    if (this.isClosed || this.polls.has(key) || misses >= MOST_MISSES) return;
    const poll = async (): Promise<void> => {
      const now = await this.inspector.recentJob(cluster, job.id).catch(() => job);
      const goesOn = !this.isClosed && !now.ended && now.startedAt === job.startedAt;
      const isRead = goesOn && (await this.read(cluster, job).catch(() => false));
      this.polls.delete(key);
      if (goesOn) this.follow(cluster, job, isRead ? 0 : misses + 1);
    };
    this.polls.set(key, setTimeout(() => void poll(), paceOf(cluster) * 1000).unref());
  }

  /** Takes up a recording from the counters that an earlier process began. False if it is under way. */
  async resume(cluster: Cluster, job: Job): Promise<boolean> {
    if (this.polls.has(`${cluster.id} ${job.id}`)) return false;
    this.follow(cluster, job);
    return this.read(cluster, job).catch(() => false);
  }

  close(): void {
    this.isClosed = true;
    for (const timer of this.polls.values()) clearTimeout(timer);
  }

  private async read(cluster: Cluster, job: Job): Promise<boolean> {
    const scheduler = await cluster.scheduler();
    const counters = scheduler.counters?.bind(scheduler, job);
    return counters ? logCounters(cluster.link, await folderOf(cluster, job), paceOf(cluster), counters) : false;
  }
}
