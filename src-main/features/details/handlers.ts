import type { Handlers } from '../../contract/api/calls';
import type { DETAIL_CALLS } from '../../contract/api/details';
import type { ClusterRegistry } from '../clusters/registry';
import type { Sweeps } from '../sweeps/sweeps';
import { explainJob, measureJob } from './explainer';
import type { Inspector } from './inspector';
import { resubmissionOf } from './resubmission';
import { rateSweep } from './sweep-efficiency';

export function detailHandlers(
  clusters: ClusterRegistry,
  sweeps: Sweeps,
  inspector: Inspector,
): Handlers<typeof DETAIL_CALLS> {
  return {
    describeJob: ({ cluster, job }) => inspector.describe(clusters.get(cluster), job),
    findRun: ({ cluster, job }) => inspector.findRun(clusters.get(cluster), job),
    readLog: ({ subject, stream, from, bytes }) => inspector.readLog(subject, stream, from, bytes),
    searchLog: ({ subject, stream, text }) => inspector.searchLog(subject, stream, text),
    explainJob: async ({ cluster, job, sweep }) => {
      if (sweep) await inspector.requireJobOf(sweep, job);
      return explainJob(inspector, clusters.get(cluster), job);
    },
    measureJob: ({ cluster, job }) => measureJob(inspector, clusters.get(cluster), job),
    planResubmission: ({ cluster, job }) => resubmissionOf(inspector, clusters.get(cluster), job),
    readRunScript: (run) => inspector.readScript(run),
    listAttempts: (run) => inspector.listAttempts(run),
    rateSweep: async ({ sweep }) => {
      const { record } = await sweeps.get(sweep);
      return rateSweep(clusters.get(record.cluster), record);
    },
  };
}
