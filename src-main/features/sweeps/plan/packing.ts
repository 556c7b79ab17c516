import { fieldError, formatDuration } from '../../../contract/common';
import type { SweepDefinition } from '../../../contract/sweeps';
import type { BatchDialect, SiteRules } from '../../../schedulers/dialect';
import type { RunRequest, RunResources } from '../../../schedulers/submission';
import type { Pack } from './batches';

/** For starting each run, and for the job's own start and end. */
const SLACK_SECONDS = { perRun: 5, perJob: 60 };

export interface PackedJob extends Pick<RunRequest, 'options' | 'warnings'> {
  pack: Pack;
}

/** The first line that starts the tasks of a job, from 1, or 0. */
export const lineWithLauncher = (script: string, launchers = /\b(srun|mpirun|mpiexec|oarsh)\b/): number =>
  script.split('\n').findIndex((line) => launchers.test(line.replace(/(^|\s)#.*/, ''))) + 1;

function requireOneTask({ script, resources }: SweepDefinition, { demand }: RunRequest, dialect: BatchDialect): void {
  const line = lineWithLauncher(script);
  const hint = 'Leave "parallel" out, and the runs of a job go one after the other.';
  if (line > 0)
    throw fieldError(
      'pack.parallel',
      `cannot be used with line ${line} of the script, which would take the whole job.`,
      hint,
    );
  const isSeveral = dialect.asksForOneTask
    ? !dialect.asksForOneTask(script, resources)
    : Number(resources.nodes ?? resources.tasks ?? 1) !== 1;
  if (isSeveral || (demand.nodes ?? 1) > 1)
    throw fieldError('pack.parallel', 'needs runs of one task on one node.', hint);
}

/** The job that works through runs with this request. `requestWith` makes a request with other resources. */
export function packedJob(
  definition: SweepDefinition,
  wanted: { runs: number; parallel: number },
  request: RunRequest,
  {
    dialect,
    rules,
    requestWith,
  }: { dialect: BatchDialect; rules: SiteRules; requestWith: (more: RunResources) => RunRequest },
): PackedJob {
  const { cpus, gpus, memory = 0, seconds: limit } = request.demand;
  const [runs, parallel] = [wanted.runs, Math.min(wanted.parallel, wanted.runs)];
  if (parallel > 1) requireOneTask(definition, request, dialect);
  // A site's default is for a job, and says nothing of a run.
  const hasTime = request.options.some((option) => /^--(time|seconds)=|walltime=/.test(option));
  const seconds = hasTime && limit !== null && Number.isFinite(limit) ? limit : null;
  const needed = seconds && Math.ceil(runs / parallel) * (seconds + SLACK_SECONDS.perRun) + SLACK_SECONDS.perJob;
  const most = rules.mostFor?.(request.options).seconds ?? Infinity;
  const isWholeNode =
    request.options.includes('--exclusive') || /^(true|yes)$/i.test(definition.resources.exclusive ?? '');
  const shares = {
    ...(!isWholeNode && { cpus: cpus * parallel }),
    ...(gpus > 0 && !isWholeNode && { gpus: gpus * parallel }),
    ...(memory > 0 && { memory: memory * parallel }),
  };
  const job = requestWith({
    ...(parallel > 1 && shares),
    ...(needed && { time: Math.max(seconds, Math.min(needed, most)) }),
  });
  const share = (amount: number): number => (isWholeNode ? Math.floor(amount / parallel) : amount);
  const cut = `A job may last ${formatDuration(most)} here, which is less than its runs' limits add up to. Should it end first, the runs under way time out, and the rest get a new job.`;
  return {
    options: job.options,
    warnings: [
      ...job.warnings.map((warning) => warning.replace(/^A run /, 'A packed job ')),
      ...((needed ?? 0) > most ? [cut] : []),
    ],
    pack: { runs, parallel, seconds, cpus: Math.max(1, share(cpus)), gpus: share(gpus), memory },
  };
}
