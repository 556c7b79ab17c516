import type { Handlers } from '../../contract/api/calls';
import type { JOB_CALLS } from '../../contract/api/jobs';
import type { ClusterRegistry } from '../clusters/registry';
import { packJobs, type JobAction } from '../../contract/jobs';
import type { Histories } from './history/histories';
import { actOnJobs, withoutNews } from './job-actions';
import { editJobs } from './job-edits';
import { queryJobs, readProperties } from './job-query';
import type { Monitors } from './monitors';
import { OtherUsers } from './other-users';
import type { SweepHooks } from './sweep-hooks';

export function jobHandlers(
  clusters: ClusterRegistry,
  monitors: Monitors,
  histories: Histories,
  sweeps: SweepHooks,
): Handlers<typeof JOB_CALLS> {
  const otherUsers = new OtherUsers();
  const schedulerOf = (cluster: string) => clusters.get(cluster).scheduler();
  const nameOf = (cluster: string) => clusters.get(cluster).title;
  const act = async (cluster: string, action: JobAction, ids: string[], asArrays = false) =>
    actOnJobs(
      await schedulerOf(cluster),
      action,
      ids,
      nameOf(cluster),
      asArrays,
      sweeps.checkRequeue(cluster),
      sweeps.beforeAction(clusters.get(cluster)),
    ).finally(() => monitors.hurry(cluster));
  return {
    watchJobs: async ({ cluster }) => {
      await sweeps.load();
      const board = await monitors.on(cluster).watch();
      return { ...board, jobs: packJobs(await sweeps.withRunNames(cluster, board.jobs)) };
    },
    listJobsOf: ({ cluster, users, since }) => otherUsers.list(clusters.get(cluster), users, since),
    refresh: ({ cluster }) => monitors.on(cluster).refresh(),
    setVisible: ({ visible }) => monitors.setVisible(visible),
    queryJobs: async ({ cluster, ...query }) => {
      const found = await queryJobs(await schedulerOf(cluster), query, nameOf(cluster));
      return { ...found, jobs: await sweeps.withRunNames(cluster, found.jobs) };
    },
    readProperties: async ({ cluster, names, placements }) =>
      readProperties(await schedulerOf(cluster), names, placements),
    actOnJobs: ({ cluster, action, ids, asArrays }) => act(cluster, action, ids, asArrays),
    runElsewhere: async ({ cluster, ids }) =>
      (await act(cluster, 'requeue', await withoutNews(await schedulerOf(cluster), ids, nameOf(cluster)))).count,
    editJobs: async ({ cluster, ...edit }) =>
      editJobs(await schedulerOf(cluster), edit, nameOf(cluster), (job) => sweeps.runOf(cluster, job)).finally(() =>
        monitors.hurry(cluster),
      ),
    readHistory: ({ cluster, sinceSeconds }) => histories.read(clusters.get(cluster), sinceSeconds),
    fetchHistory: ({ cluster, sinceSeconds }) => histories.fetch(clusters.get(cluster), sinceSeconds),
  };
}
