import { quote } from '../../platform/connection/quote';
import type { LogStream } from '../../contract/jobs';
import type { OnPreempt } from '../../contract/sweeps';
import { CHECKOUT_FUNCTIONS } from './checkouts';
import container from './container.sh?raw';
import defaultHooks from './hooks.sh?raw';
import { haltMarker, revisionFolder } from './layout';
import logFunctions from './logs.sh?raw';
import packing from './pack.sh?raw';
import { SCRIPTS_PER_FILE } from './packed-scripts';
import preemption from './preemption.sh?raw';
import { samplerFiles, type SamplerHooks } from './sampler-files';
import wrapper from './wrapper.sh?raw';

export interface JobSettings {
  sweepFolder: string;
  submissionFolder: string;
  /** The runs, in the order of the array's tasks. */
  runs: number[];
  /** Whether a task's index is its run's, and not its position in `runs`. */
  keepsIndices?: boolean;
  /** Of the whole sweep. */
  runCount?: number;
  /** Programs for the runs' PATH, by name. */
  commands?: Record<string, string> | undefined;
  revision: string;
  /** Null for no sampling. */
  intervalSeconds: number | null;
  stopOnFailure: boolean;
  /** How many runs a job takes and how many go at once, and what each may have. */
  pack?:
    { runs: number; parallel: number; seconds: number | null; cpus: number; gpus: number; memory: number } | undefined;
  hasContainer?: boolean;
  /** Whether Jobdeck has chosen a login bash for the scripts. */
  logsIn?: boolean;
  /** Whether a trace or an error could print a value that others must not read. */
  hasPrivateLogs?: boolean;
  onPreempt: OnPreempt | undefined;
  /** False only if the site's rules say that nothing preempts these runs. */
  isPreemptible: boolean;
  /** The partitions in which nothing does all the same. */
  safePartitions?: string[] | undefined;
  /** The runs that must have completed, where the scheduler does not see to that. */
  needs: { directory: string; revision: string }[];
  /** The scheduler's lines that tell the wrapper which job it is. */
  hooks: string;
  sampling: SamplerHooks;
}

/** The files of one submission, by name. The scheduler is given `job.sh`. */
export function jobFiles(settings: JobSettings): Record<string, string> {
  const { sweepFolder, revision, onPreempt, pack } = settings;
  const header = [
    '#!/bin/sh',
    `jd_sweep=${quote(sweepFolder)}`,
    `jd_submission=${quote(settings.submissionFolder)}`,
    `jd_revision=${revision || '-'}`,
    `jd_keeps_indices=${settings.keepsIndices ? 'yes' : ''} jd_run_count=${settings.runCount ?? settings.runs.length}`,
    `jd_private=${settings.hasPrivateLogs ? 'yes' : ''}`,
    `jd_interval=${settings.intervalSeconds ?? ''}`,
    `jd_halt=${settings.stopOnFailure ? quote(haltMarker(revisionFolder(sweepFolder, revision))) : ''}`,
    `jd_preemptible=${settings.isPreemptible ? 'yes' : ''} jd_safe=${quote(settings.safePartitions?.join(' ') ?? '')}`,
    `jd_signal=${onPreempt?.signal ?? ''} jd_warn_seconds=${onPreempt?.warnSeconds ?? ''}`,
    `jd_max_attempts=${onPreempt?.requeue ? onPreempt.maxAttempts : 0}`,
    `jd_pack=${pack?.runs ?? ''} jd_parallel=${pack?.parallel ?? 1}`,
    ...(pack
      ? [
          `jd_seconds=${pack.seconds ?? ''} jd_cpus=${pack.cpus} jd_gpus=${pack.gpus} jd_megabytes=${Math.ceil(pack.memory / 2 ** 20)}`,
          `jd_logs_in=${settings.logsIn ? 'yes' : ''}`,
          `jd_scripts=${quote(`${revisionFolder(sweepFolder, revision)}/scripts`)} jd_scripts_per_file=${SCRIPTS_PER_FILE}`,
        ]
      : []),
    defaultHooks,
    settings.hooks,
  ];
  return {
    runs: `${settings.runs.join('\n')}\n`,
    'job.sh': [...header, CHECKOUT_FUNCTIONS, logFunctions, preemption, pack ? packing : '', wrapper].join('\n'),
    'per-job': `${pack?.runs ?? 1}${pack ? ' packed' : ''}\n`,
    ...(settings.hasContainer && { 'container.sh': container }),
    ...Object.fromEntries(Object.entries(settings.commands ?? {}).map(([name, text]) => [`bin/${name}`, text])),
    ...(settings.intervalSeconds !== null && samplerFiles(settings.sampling)),
    ...(settings.needs.length > 0 && {
      needs: settings.needs.map(({ directory, revision }) => `${revision || '-'} ${directory}/status.tsv\n`).join(''),
    }),
  };
}

export interface Prologue {
  /** The folder that the run gets a copy of. */
  snapshot?: string | undefined;
  /** Those that the script names itself, as shell words. */
  logs?: Partial<Record<LogStream, { word: string; isOwn: boolean }>>;
  openMode?: string | undefined;
  /** The shell words of those that it enters, in turn. */
  folders: string[];
}

/** What the wrapper does for one run before its script starts. */
export function prologueFile({ snapshot, logs = {}, openMode = '', folders }: Prologue): string {
  const logLines = Object.entries(logs).map(([stream, { word, isOwn }]) =>
    stream === 'stderr' && !isOwn && word === logs.stdout?.word
      ? 'ln -sf stdout.log stderr.log'
      : `${isOwn ? 'jd_redirect' : 'jd_mirror'} ${stream}.log ${word} ${openMode}`.trimEnd(),
  );
  const entering = folders.map((word) => `cd ${word} && `).join('');
  const lines = [
    ...(snapshot === undefined ? [] : [`jd_check_out ${quote(snapshot)} || exit $jd_not_ready`]),
    ...logLines,
    ...(entering ? [`(set -u; ${entering}jd_note_workdir) 2>/dev/null`] : []),
  ];
  return lines.map((line) => `${line}\n`).join('');
}
