import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../contract/api';
import type { DATASET_CALLS } from '../contract/dataset-calls';
import { failure } from '../contract/problem';
import type { Telemetry, TelemetryQuery } from '../contract/telemetry';
import type { DatasetJobSource } from '../contract/telemetry-calls';
import type { TelemetryFiles } from '../telemetry/files/telemetry-files';
import type { Loading, Loadings } from '../telemetry/loading';

/** Folders in the layout of the MIT Supercloud Dataset. */
export class Datasets {
  readonly handlers: Pick<Handlers, keyof typeof DATASET_CALLS> = {};

  constructor(
    readonly home: string,
    readonly clusters: ClusterRegistry,
    readonly files: TelemetryFiles,
    readonly loadings: Loadings,
  ) {}

  readJob(_source: DatasetJobSource, _query: TelemetryQuery, _loading: Loading): Promise<Telemetry> {
    throw failure('TODO');
  }
}
