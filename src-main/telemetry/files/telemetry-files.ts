import type { ClusterRegistry } from '../../clusters/registry';
import { failure } from '../../contract/problem';
import type { ColumnPreview, Telemetry, TelemetryQuery } from '../../contract/telemetry';
import type { TelemetryFile } from '../../contract/telemetry-calls';
import type { Loading } from '../loading';

/** Reads telemetry files of any size, here or on a cluster. */
export class TelemetryFiles {
  constructor(
    readonly home: string,
    readonly clusters: ClusterRegistry,
  ) {}

  read(_file: TelemetryFile, _query: TelemetryQuery, _loading: Loading): Promise<Telemetry> {
    throw failure('TODO');
  }

  preview(_file: TelemetryFile): Promise<ColumnPreview> {
    throw failure('TODO');
  }

  /** Expands `~` and variables. On this computer a relative path starts at the working folder. */
  locate(_cluster: string, _path: string): Promise<{ path: string; isFolder: boolean }> {
    throw failure('TODO');
  }
}
