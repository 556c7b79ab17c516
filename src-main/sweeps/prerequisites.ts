import type { Holdup } from '../contract/sweeps';
import { JOB_ID } from '../contract/jobs';
import { plural } from '../contract/units';
import type { JobMonitor } from '../monitor/job-monitor';
import type { Submission } from '../schedulers/scheduler';
import type { SweepRecord } from './sweep-record';
import { Tracker } from './tracker';

/** The jobs that an array must wait for, or why it cannot be sent yet. */
export type Prerequisites = Pick<Submission, 'after' | 'afterSuccess'> | { holdup: Holdup };

type Verdict = string[] | Holdup;
const blocked = (reason: string): Holdup => ({ kind: 'refused', reason });

async function waitForJob(id: string, mustComplete: boolean, monitor: JobMonitor): Promise<Verdict> {
  const scheduler = await monitor.cluster.scheduler();
  const queued = await scheduler.queue({ ids: [id] });
  const recorded = (await scheduler.history({ ids: [id] }))?.filter((job) => job.ended) ?? [];
  const jobs = [...new Map([...recorded, ...queued].map((job) => [job.id, job])).values()];
  if (jobs.length === 0) return blocked(`It is to wait for job ${id}, which the scheduler does not know`);
  const bad = jobs.find((job) => job.ended && job.state !== 'completed');
  if (bad && mustComplete)
    return blocked(`It is to wait until job ${id} completes, and that has ended as ${bad.state}`);
  return jobs.some((job) => !job.ended) ? [id] : [];
}

async function waitForSweep(given: SweepRecord, mustComplete: boolean, monitor: JobMonitor): Promise<Verdict> {
  await monitor.refresh();
  const { id, runs, arrays } = await new Tracker().read(given, monitor, true);
  const bad = runs.filter((run) => run.ended && run.state !== 'completed').length;
  if (bad > 0 && mustComplete)
    return blocked(`It is to wait until ${id} completes, and ${plural(bad, 'run')} of that did not`);
  if (runs.some((run) => run.state === 'unsent'))
    return { kind: 'prerequisite', reason: `It waits for ${id}, which has unsent runs` };
  const { batch } = await monitor.cluster.scheduler();
  return arrays.flatMap(({ arrayId, runs: indices }) => {
    const current = indices.flatMap((index, task) =>
      runs[index]?.jobId === batch.taskId(arrayId, task) ? runs[index] : [],
    );
    const open = current.flatMap((run) => (run.ended ? [] : (run.jobId ?? [])));
    // A task that failed and was retried would spoil its whole array as a condition.
    return open.length > 0 && current.length === indices.length ? arrayId : open;
  });
}

/** Works out what `after` comes to now. Once a run has started, the wait is over for the whole sweep. */
export async function prerequisitesOf(
  sweep: SweepRecord,
  monitor: JobMonitor,
  findSweep: (id: string) => Promise<SweepRecord | undefined>,
): Promise<Prerequisites> {
  const { ids = [], until } = sweep.runs.some((run) => run.attempts > 0) ? {} : (sweep.definition.after ?? {});
  const mustComplete = until === 'completed';
  const jobs: string[] = [];
  for (const id of ids) {
    const other = JOB_ID.test(id) || id === sweep.id ? undefined : await findSweep(id);
    let verdict: Verdict = blocked(
      `It is to wait for "${id}", which is neither a job nor another sweep on this cluster`,
    );
    if (JOB_ID.test(id)) verdict = await waitForJob(id, mustComplete, monitor);
    else if (other?.cluster === sweep.cluster) verdict = await waitForSweep(other, mustComplete, monitor);
    if (!Array.isArray(verdict)) return { holdup: verdict };
    jobs.push(...verdict);
  }
  return mustComplete ? { after: [], afterSuccess: jobs } : { after: jobs, afterSuccess: [] };
}
