import type { SweepHooks } from '../jobs/sweep-hooks';
import { markActions, requeueCheck } from './requeueing';
import type { Sweeps } from './sweeps';

export const hooksOf = (sweeps: Sweeps): SweepHooks => ({
  load: () => sweeps.loadAll(),
  withRunNames: (cluster, jobs) => sweeps.loadAll().then(() => sweeps.withRunNames(cluster, jobs)),
  runOf: (cluster, job) => sweeps.runOf(cluster, job.id, job),
  checkRequeue: (cluster) => requeueCheck(sweeps, cluster),
  beforeAction: (cluster) => markActions(sweeps, cluster),
});
