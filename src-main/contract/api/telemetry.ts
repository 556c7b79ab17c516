import { z } from 'zod';
import { cluster, takes, jobId, subject } from './call';
import { DATASET_SORTS, telemetryFile } from '../telemetry';
import type {
  ColumnPreview,
  Dataset,
  DatasetFigures,
  DatasetJob,
  DatasetNode,
  NodeData,
  SeenTelemetry,
  TelemetryStream,
} from '../telemetry';
import { STATES } from '../jobs';
import { ticketSchema } from '../sweeps';

const path = z.string().trim().min(1, 'is required');
const datasetJob = z.object({ cluster, dataset: path, datasetJob: z.string() });
export type DatasetJobSource = z.output<typeof datasetJob>;
const source = z.union([subject, telemetryFile, datasetJob]);
export type TelemetrySource = z.output<typeof source>;

/** Names a long piece of work, so that its progress can be shown and it can be cancelled. */
const loadToken = z.string().optional();

const MOST_DATASET_JOBS = 100_000;

const dataset = { cluster, folder: z.string().trim().min(1, 'is required'), token: loadToken };

const filter = z.object({
  /** Only jobs that requested a GPU. */
  gpu: z.boolean().optional(),
  /** Only jobs that have CPU or GPU files in the folder. */
  withFiles: z.boolean().optional(),
  state: z.enum(STATES).optional(),
  label: z.string().optional(),
  /** The start of a job's id, or the whole of its array's id, its user or one of its nodes. */
  search: z.string().trim().optional(),
});
export type DatasetFilter = z.output<typeof filter>;

const page = z.object({
  filter,
  sort: z.object({ key: z.enum(DATASET_SORTS), descending: z.boolean() }),
  offset: z.int().min(0),
  limit: z.int().min(1).max(MOST_DATASET_JOBS, `must be ${MOST_DATASET_JOBS} at most`),
});
export type DatasetPage = z.output<typeof page>;

export const TELEMETRY_CALLS = {
  readTelemetry: takes({
    source,
    points: z.int().min(2, 'must be 2 or more').optional(),
    range: z.object({ from: z.number(), to: z.number() }).optional(),
    token: loadToken,
  }).gives<SeenTelemetry>(),
  /** Where a typed path leads, and whether that is a folder. */
  locatePath: takes({ cluster, path }).gives<{ path: string; isFolder: boolean }>(),
  previewColumns: takes({ cluster, path }).gives<ColumnPreview>(),
  /** Adds a piece to the copy of a file that was dropped into a browser, and gives its path. */
  receiveDropped: takes({
    token: ticketSchema.shape.token,
    name: z.string().min(1),
    base64: z.string(),
  }).gives<string>(),
  cancelLoading: takes({ token: z.string() }).gives<null>(),
  /** Begins to sample a running job that Jobdeck did not submit, and says how. */
  startRecording: takes({ cluster, job: jobId }).gives<string>(),

  /** Looks at the folder afresh, and indexes it if it has changed. */
  openDataset: takes(dataset).gives<Dataset>(),
  listDatasetJobs: takes({ ...dataset, ...page.shape }).gives<DatasetJob[]>(),
  measureDataset: takes({ ...dataset, filter }).gives<DatasetFigures>(),
  /** A job's CPU summary, `batch` first. */
  readDatasetSteps: takes({ ...dataset, job: z.string() }).gives<TelemetryStream[]>(),
  /** The node data is large, so it is indexed only with `withData`. Once it is, its figures always come. */
  listDatasetNodes: takes({ ...dataset, withData: z.boolean() }).gives<{ nodes: DatasetNode[]; isIndexed: boolean }>(),
  readDatasetNode: takes({
    ...dataset,
    node: z.string(),
    points: z.int().min(2, 'must be 2 or more').optional(),
    range: z.object({ from: z.number(), to: z.number() }).optional(),
  }).gives<NodeData>(),
};
