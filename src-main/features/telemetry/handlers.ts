import type { TELEMETRY_CALLS } from '../../contract/api/telemetry';
import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../../contract/api/calls';
import { epochSeconds } from '../../contract/common';
import { Datasets } from './dataset/datasets';
import type { JobTelemetry } from './recording/job-telemetry';
import { receiveDropped } from './files/dropped-files';
import { TelemetryFiles } from './files/telemetry-files';
import type { Loadings } from './loading';

interface Parts {
  home: string;
  clusters: ClusterRegistry;
  jobs: JobTelemetry;
  loadings: Loadings;
}

export function telemetryHandlers({ home, clusters, jobs, loadings }: Parts): Handlers<typeof TELEMETRY_CALLS> {
  const files = new TelemetryFiles(home, clusters);
  const datasets = new Datasets(clusters, files, loadings);
  return {
    readTelemetry: ({ source, token, ...query }) =>
      loadings.run(token, async (loading) => {
        if ('job' in source || 'sweep' in source) return jobs.read(source, query, loading, files);
        const found = await ('path' in source
          ? files.read(source, query, loading)
          : datasets.readJob(source, query, loading));
        return { ...found, readAt: epochSeconds(), problem: null };
      }),
    locatePath: ({ cluster, path }) => files.locate(cluster, path),
    previewColumns: (file) => files.preview(file),
    receiveDropped: (piece) => receiveDropped(home, piece),
    cancelLoading: ({ token }) => loadings.cancel(token),
    startRecording: ({ cluster, job }) => jobs.startRecording(clusters.get(cluster), job),

    openDataset: (call) => datasets.open(call),
    listDatasetJobs: (call) => datasets.listJobs(call),
    measureDataset: (call) => datasets.measure(call),
    readDatasetSteps: (call) => datasets.readSteps(call),
    listDatasetNodes: (call) => datasets.listNodes(call),
    readDatasetNode: (call) => datasets.readNode(call),
  };
}
