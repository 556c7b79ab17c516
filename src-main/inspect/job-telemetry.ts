import type { Cluster } from '../clusters/cluster';
import type { Subject } from '../contract/api';
import { failure } from '../contract/problem';
import { makeTelemetry, type SeenTelemetry, type TelemetryQuery } from '../contract/telemetry';
import { epochSeconds } from '../contract/units';
import type { TelemetryFiles } from '../telemetry/files/telemetry-files';
import type { Loading } from '../telemetry/loading';
import { RunTelemetry } from '../telemetry/run-telemetry';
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
    const { cluster, run, folder } = await this.inspector.locate(subject);
    if (run && folder !== null)
      return { ...makeTelemetry({}), ...(await this.runs.read(cluster.link, folder, run.revision, query.points)) };
    if (!run) await this.inspector.jobOn(cluster, 'job' in subject ? subject.job : '');
    return { ...makeTelemetry({}), readAt: epochSeconds(), problem: null };
  }

  /** Stops whatever it does by itself. */
  close(): void {}

  startRecording(_cluster: Cluster, _job: string): Promise<string> {
    throw failure('TODO');
  }
}
