import type { Cluster } from '../clusters/cluster';
import type { Subject } from '../contract/api';
import { failure } from '../contract/problem';
import { makeTelemetry, type SeenTelemetry, type TelemetryQuery } from '../contract/telemetry';
import { epochSeconds } from '../contract/units';
import { telemetryFolder } from '../runner/layout';
import type { TelemetryFiles } from '../telemetry/files/telemetry-files';
import type { Loading } from '../telemetry/loading';
import { RunTelemetry } from '../telemetry/run-telemetry';
import { allocationOf } from './allocation';
import type { Inspector } from './inspector';

/** The samples of a job or a run, from the best source that it has. */
export class JobTelemetry {
  private readonly runs: RunTelemetry;

  constructor(
    home: string,
    private readonly inspector: Inspector,
  ) {
    this.runs = new RunTelemetry(home);
  }

  async read(
    subject: Subject,
    query: TelemetryQuery,
    _loading: Loading,
    _files: TelemetryFiles,
  ): Promise<SeenTelemetry> {
    const { cluster, run, folder, jobId } = await this.inspector.locate(subject);
    const asked = jobId === null ? null : this.inspector.recentJob(cluster, jobId);
    const job = await (run ? asked?.catch(() => null) : asked);
    const known = makeTelemetry({ allocation: allocationOf(job ?? null, run) });
    if (!run || folder === null) return { ...known, readAt: epochSeconds(), problem: null };
    const samples = await this.runs.read({ cluster, path: telemetryFolder(folder), revision: run.revision }, query);
    return { ...known, ...samples };
  }

  /** Stops whatever it does by itself. */
  close(): void {}

  startRecording(_cluster: Cluster, _job: string): Promise<string> {
    throw failure('TODO');
  }
}
