import type { LogStream } from '../contract/jobs';

/** The version of a sweep's folder and of every file in it. `docs/formats.md` describes them. */
export const SWEEP_FOLDER_VERSION = 1;

export const manifestPath = (sweep: string): string => `${sweep}/sweep.json`;
export const submissionFolder = (sweep: string, number: number): string => `${sweep}/submissions/${number}`;
export const runFolder = (sweep: string, index: number): string => `${sweep}/runs/${index}`;
export const scriptPath = (run: string): string => `${run}/script.sh`;
export const logPath = (run: string, stream: LogStream): string => `${run}/${stream}.log`;
export const telemetryFolder = (run: string): string => `${run}/telemetry`;

/** The folders that all runs of a sweep share, by the placeholder that names each. */
export function sharedFolders(sweep: string): Record<'files_dir' | 'output_dir' | 'err_dir' | 'data_dir', string> {
  return {
    files_dir: `${sweep}/files`,
    output_dir: `${sweep}/output/`,
    err_dir: `${sweep}/err/`,
    data_dir: `${sweep}/data/`,
  };
}
