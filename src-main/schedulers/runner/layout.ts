import type { LogStream } from '../../contract/jobs';

/** The version of a sweep's folder and of every file in it. `docs/reference/formats.md` describes them. */
export const SWEEP_FOLDER_VERSION = 2;

export const manifestPath = (sweep: string): string => `${sweep}/sweep.json`;
export const secretsFolder = (sweep: string): string => `${sweep}/secrets`;
export const submissionFolder = (sweep: string, number: number): string => `${sweep}/submissions/${number}`;
/** A revision's folder has a manifest, runs and files, as the sweep's has. The first submission's is the sweep's own. */
export const revisionFolder = (sweep: string, token: string): string => (token ? `${sweep}/revisions/${token}` : sweep);
export const filesFolder = (revision: string): string => `${revision}/files`;
export const haltMarker = (revision: string): string => `${revision}/halted`;
/** Lists each run that starts or is cancelled, so that the others need not be read. */
export const changeList = (sweep: string): string => `${sweep}/changed`;
export const imageFolder = (root: string): string => `${root.replace(/\/$/, '')}/.images`;
export const searchMark = (sweep: string): string => `${sweep}/search`;
export const runFolder = (sweep: string, index: number): string => `${sweep}/runs/${index}`;
/** Where a retry has put the scripts and logs of the attempts up to this one. */
export const archiveFolder = (run: string, attempt: number): string => `${run}/attempts/${attempt}`;
/** The run's own copy of the snapshot. Once it has ended, this holds only what it wrote. */
export const checkoutFolder = (run: string): string => `${run}/work`;
export const scriptPath = (run: string): string => `${run}/script.sh`;
export const logPath = (run: string, stream: LogStream): string => `${run}/${stream}.log`;
export const telemetryFolder = (run: string): string => `${run}/telemetry`;
/** The samples of a job that is no run. Ids come round again, so its start is part of the name. */
export const recordingFolder = (root: string, jobId: string, startedAt: number): string =>
  `${root.replace(/\/$/, '')}/.recordings/${jobId}-${startedAt}`;
export const profilePath = (recording: string): string => `${recording}/profile.csv`;
/** A link to the folder that the run started in, if that was not its own. */
export const workdirLink = (run: string): string => `${run}/.workdir`;

/** The folders that all runs of a sweep share, by the placeholder that names each. */
export function sharedFolders(sweep: string): Record<'output_dir' | 'err_dir' | 'data_dir', string> {
  return { output_dir: `${sweep}/output/`, err_dir: `${sweep}/err/`, data_dir: `${sweep}/data/` };
}
