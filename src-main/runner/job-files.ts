import { quote } from '../connection/quote';
import type { LogStream } from '../contract/jobs';
import sampler from './sampler.sh?raw';
import wrapper from './wrapper.sh?raw';

export interface JobSettings {
  sweepFolder: string;
  submissionFolder: string;
  /** The runs, in the order of the array's tasks. */
  runs: number[];
  /** Null for no sampling. */
  intervalSeconds: number | null;
  /** The scheduler's lines that tell the wrapper which job it is. */
  hooks: string;
}

/** The files of one submission, by name. The scheduler is given `job.sh`. */
export function jobFiles(settings: JobSettings): Record<string, string> {
  const header = [
    '#!/bin/sh',
    `jd_sweep=${quote(settings.sweepFolder)}`,
    `jd_submission=${quote(settings.submissionFolder)}`,
    `jd_interval=${settings.intervalSeconds ?? ''}`,
    settings.hooks,
  ];
  return { 'job.sh': `${header.join('\n')}\n${wrapper}`, 'sampler.sh': sampler, runs: `${settings.runs.join('\n')}\n` };
}

/** The `redirect.sh` of a run whose script names its own logs. Each path is a shell word, and absolute. */
export function redirectFile(paths: Partial<Record<LogStream, string>>): string {
  return Object.entries(paths)
    .map(([stream, word]) => `jd_redirect ${stream}.log ${word}\n`)
    .join('');
}
