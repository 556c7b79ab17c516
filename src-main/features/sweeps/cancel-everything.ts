import { poolOf } from '../clusters/worker-probes';
import { submitsAutomatically } from '../../contract/sweeps';
import { applyAction } from '../jobs/job-actions';
import type { JobMonitor } from '../jobs/job-monitor';
import { markActions } from './requeueing';
import { addsRuns } from './store/search-state';
import { isRetrying } from './store/sweep-record';
import type { Sweeps } from './sweeps';

/** Cancels every job of a pool, whichever computer sent it, and the runs that would follow by themselves. */
export async function cancelEverything(monitor: JobMonitor, sweeps: Sweeps): Promise<number> {
  const { cluster } = monitor;
  await poolOf(cluster);
  const scheduler = await cluster.scheduler();
  const open = (await scheduler.queue({ users: 'all' })).filter((job) => !job.ended);
  await markActions(sweeps, cluster)('cancel', open, scheduler);
  await applyAction(scheduler, 'cancel', open, open);
  for (const sweep of await sweeps.sweepsOn(cluster.id))
    if (submitsAutomatically(sweep.holdup) || addsRuns(sweep) || isRetrying(sweep))
      await (await sweeps.get(sweep.id)).cancel();
  monitor.hurry();
  return open.length;
}
