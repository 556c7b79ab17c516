import { z } from 'zod';
import { cluster, jobId, subject, takes } from './call';
import { ticketSchema } from '../sweeps/sweeps';
import type { ColumnPreview, SeenTelemetry } from '../telemetry/telemetry';

const path = z.string().trim().min(1, 'is required');
/** `columns` names those of a file without a header. Without it, such a file fails with the field `columns`. */
export const telemetryFile = z.object({ cluster, path, columns: z.array(z.string()).optional() });
export type TelemetryFile = z.output<typeof telemetryFile>;
const datasetJob = z.object({ cluster, dataset: path, datasetJob: z.string() });
export type DatasetJobSource = z.output<typeof datasetJob>;
const source = z.union([subject, telemetryFile, datasetJob]);
export type TelemetrySource = z.output<typeof source>;

/** Names a long piece of work, so that its progress can be shown and it can be cancelled. */
export const loadToken = z.string().optional();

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
};
