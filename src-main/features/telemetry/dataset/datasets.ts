import type { CallOutput } from '../../../contract/api/calls';
import type { DatasetFilter, DatasetPage, DatasetJobSource } from '../../../contract/api/telemetry';
import type {
  Dataset,
  DatasetFigures,
  DatasetJob,
  NodeData,
  Telemetry,
  TelemetryQuery,
  TelemetryStream,
} from '../../../contract/telemetry';
import type { ClusterRegistry } from '../../clusters/registry';
import { inputError, JobdeckError, toProblem } from '../../../contract/common';
import type { TelemetryFiles } from '../files/telemetry-files';
import type { Loading, Loadings } from '../loading';
import { fileIndexKey, filesOfJob, indexFiles, type JobFile } from './file-index';
import { surveyFolder, type DatasetFolder } from './folder';
import { indexJobs, jobIndexKey } from './job-index';
import { findJob, listJobs, measureJobs } from './job-queries';
import { readSeries, readSteps, type Offsets, type ReadFile } from './job-series';
import { earlierNodeIndex, indexNodeData, listNodes, nodeIndexKey, readNode } from './node-data';
import type { Reader } from './tables';

const MOST_OFFSETS = 1000;

interface Call {
  cluster: string;
  folder: string;
  token?: string | undefined;
}
type Work<T> = (folder: DatasetFolder, reader: Reader) => Promise<T>;

const keyOf = ({ cluster, folder }: Call): string => JSON.stringify([cluster, folder]);

const jobKeys = (folder: DatasetFolder): unknown[][] => [fileIndexKey(folder), jobIndexKey(folder)];
const allKeys = (folder: DatasetFolder): unknown[][] =>
  jobKeys(folder).concat(folder.nodeData ? [nodeIndexKey(folder.nodeData)] : []);

/** Folders in the layout of the MIT Supercloud Dataset. */
export class Datasets {
  /** Each folder as it was when opened. Its pages then agree with its counts while a download goes on, and cost no listing. */
  private readonly surveys = new Map<string, DatasetFolder>();
  /** Of the jobs read lately, so that a zoom reads each file once. */
  private readonly offsets = new Map<string, Offsets>();

  constructor(
    private readonly clusters: ClusterRegistry,
    private readonly files: TelemetryFiles,
    private readonly loadings: Loadings,
  ) {}

  open(call: Call): Promise<Dataset> {
    this.surveys.delete(keyOf(call));
    return this.answer(call, async (folder, reader) => {
      this.surveys.set(keyOf(call), folder);
      return (await indexJobs(folder, reader)).dataset;
    });
  }

  listJobs(call: Call & DatasetPage): Promise<DatasetJob[]> {
    return this.answer(call, async (folder, reader) => {
      const { jobs, tres } = await indexJobs(folder, reader);
      return listJobs(jobs, tres, call);
    });
  }

  measure(call: Call & { filter: DatasetFilter }): Promise<DatasetFigures> {
    return this.answer(call, async (folder, reader) =>
      measureJobs((await indexJobs(folder, reader)).jobs, call.filter),
    );
  }

  readSteps(call: Call & { job: string }): Promise<TelemetryStream[]> {
    return this.answer(call, async (folder, reader) => {
      const files = await filesOfJob(folder, await indexFiles(folder, reader), call.job);
      return readSteps(files, this.fileReader(reader, []));
    });
  }

  listNodes(call: Call & { withData: boolean }): Promise<CallOutput<'listDatasetNodes'>> {
    const list: Work<CallOutput<'listDatasetNodes'>> = async (folder, reader) => {
      const { nodeData } = folder;
      const index = nodeData && (await (call.withData ? indexNodeData : earlierNodeIndex)(nodeData, reader));
      return { nodes: await listNodes((await indexJobs(folder, reader)).jobs, index), isIndexed: index !== null };
    };
    return this.answer(call, list, allKeys);
  }

  readNode(call: Call & TelemetryQuery & { node: string }): Promise<NodeData> {
    const read: Work<NodeData> = async ({ path, nodeData }, reader) => {
      if (!nodeData) throw inputError(`${path} has no node-data.csv.`);
      return readNode(await indexNodeData(nodeData, reader), call.node, call);
    };
    return this.answer(call, read, allKeys);
  }

  readJob(source: DatasetJobSource, query: TelemetryQuery, loading: Loading): Promise<Telemetry> {
    const id = source.datasetJob.trim();
    return this.within({ cluster: source.cluster, folder: source.dataset }, loading, async (folder, reader) => {
      if (/^\d([.,]\d+)?e\+?\d+$/i.test(id))
        throw inputError(`A spreadsheet has rounded the job id ${id}.`, {
          hint: 'Take it from the log as downloaded.',
        });
      const files = await filesOfJob(folder, await indexFiles(folder, reader), id);
      const notes: string[] = [];
      const index = await indexJobs(folder, reader).catch((error: unknown) => {
        // The job's own files can be read without the log.
        const { kind, message } = toProblem(error);
        if (kind !== 'input' || files.length === 0) throw error;
        notes.push(message);
      });
      const rows = index ? await findJob(index.jobs, index.tres, id) : [];
      if (rows.length + files.length === 0)
        throw inputError(`There is no job ${id} in ${folder.path}.`, {
          hint: 'An id must match in full. "jobdeck dataset FOLDER --jobs --with-files" lists those that have telemetry.',
        });
      const read = this.fileReader(reader, files);
      const key = JSON.stringify(source);
      const known = query.range && (this.offsets.get(key) ?? (await readSeries(files, rows, read, {})).offsets);
      const { telemetry, offsets } = await readSeries(files, rows, read, query, known);
      if (this.offsets.size > MOST_OFFSETS) this.offsets.clear();
      this.offsets.set(key, offsets);
      return { ...telemetry, notes: [...notes, ...telemetry.notes] };
    });
  }

  /** Where a job has many files, their progress is told as one. */
  private fileReader({ cluster, loading }: Reader, files: JobFile[]): ReadFile {
    const series = files.filter(({ kind }) => kind !== 'summary');
    let done = 0;
    const report: Loading['report'] = (step, share) =>
      series.length > 2
        ? loading.report(`Reading the job's ${series.length} files`, Math.min(1, done / series.length))
        : loading.report(step, share);
    return async ({ path }, query) => {
      const telemetry = await this.files.read({ cluster: cluster.id, path }, query, { signal: loading.signal, report });
      done += 1;
      return telemetry;
    };
  }

  private answer<T>(call: Call, work: Work<T>, keysOf = jobKeys): Promise<T> {
    return this.loadings.run(call.token, (loading) => this.within(call, loading, work, keysOf));
  }

  private async within<T>(call: Call, loading: Loading, work: Work<T>, keysOf = jobKeys): Promise<T> {
    const cluster = this.clusters.get(call.cluster);
    const earlier = this.surveys.get(keyOf(call));
    const folder = earlier?.cluster === cluster ? earlier : await surveyFolder(cluster, call.folder);
    const reader = { cluster, cache: this.files.cache, loading };
    try {
      return await work(folder, reader);
    } catch (error) {
      if (error instanceof JobdeckError || loading.signal.aborted) throw error;
      // An index that was damaged on disk can be made again.
      await Promise.all(keysOf(folder).map((key) => this.files.cache.forget(key)));
      return work(folder, reader);
    }
  }
}
