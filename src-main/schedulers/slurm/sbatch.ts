import { quote, words } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import { variablesAmong } from '../requests';
import { numberedTasks, type FreeQueueSlots, type Submission } from '../submission';
import type { BatchDialect } from '../dialect';
import type { Environment } from './environment';
import { asDirectives, asksForOneTask, parseBatchScript } from './parse-script';
import { namesJob, namesTask, patternAsWord } from './log-paths';
import ownJob from './own-job.sh?raw';
import preemptionHooks from './preemption-hooks.sh?raw';
import runHooks from './run-hooks.sh?raw';
import { slurmSampling } from './sampling';
import { slurmScripts } from './script-submission';
import sideSteps from './side-steps.sh?raw';
import { checkSweep } from './sweep-objections';
import { compactRanges } from './values';

const DEPENDENCY = '--dependency=';

/**
 * The refusals that end when jobs do, for JavaScript and for grep. Every other limit is held against the request alone,
 * although Slurm's sentence for all of them speaks of a "job submit limit".
 */
const QUEUE_LIMIT = 'SubmitJob|temporarily (unable|unavailable)|queue full|MaxJobCount';
const LIMIT_ON_OWN_JOBS = 'QOSMaxSubmitJobPerUserLimit|AssocMaxSubmitJobLimit';

function sbatchIn({ harmful, cluster }: Environment): string {
  const cleared = harmful.length > 0 ? ['env', ...harmful.flatMap((name) => ['-u', name])] : [];
  return words([...cleared, 'sbatch', ...(cluster === null ? [] : [`--clusters=${cluster}`])]);
}

function submitOptions(submission: Submission): string[] {
  const { name, folder, tasks, indices, options, maxConcurrent, after, afterSuccess } = submission;
  const array = indices ? compactRanges(indices) : `0-${tasks - 1}`;
  const own = options.find((option) => option.startsWith(DEPENDENCY));
  const dependencies = [
    own?.slice(DEPENDENCY.length),
    after.length > 0 && `afterany:${after.join(':')}`,
    afterSuccess.length > 0 && `afterok:${afterSuccess.join(':')}`,
  ].filter(Boolean);
  return [
    ...options.filter((option) => option !== own),
    ...(dependencies.length > 0 ? [DEPENDENCY + dependencies.join(',')] : []),
    ...(afterSuccess.length > 0 ? ['--kill-on-invalid-dep=yes'] : []),
    '--parsable',
    `--job-name=${name}`,
    ...(array ? [`--array=${array}${maxConcurrent === null ? '' : `%${maxConcurrent}`}`] : []),
    `--chdir=${folder}`,
    `--output=${folder.replaceAll('%', '%%')}/task-${array ? '%a' : 0}.log`,
    '--open-mode=append',
    `${folder}/job.sh`,
  ];
}

/**
 * Halves its way to the largest array that the queue accepts. A full queue costs one dry run. Any other objection
 * is left for the real submission to report, since a site can treat a dry run differently.
 */
export async function freeQueueSlots(
  shell: Shell,
  environment: Environment,
  { options, tasks, folder }: Pick<Submission, 'options' | 'tasks' | 'folder'>,
): Promise<FreeQueueSlots> {
  const script = `cd ${quote(folder)} || exit
fits() {
  said=$(${sbatchIn(environment)} ${words(options)} --test-only --array=0-$(($1 - 1)) "--chdir=$PWD" --wrap=: 2>&1) ||
    ! echo "$said" | grep -Eq '${QUEUE_LIMIT}'
}
has_no_jobs() { jobs=$(squeue --me --all --noheader --states=PD,R,S,CG,CF --format=%F) && [ -z "$jobs" ]; }
if ! fits 1; then
  if echo "$said" | grep -Eq '${LIMIT_ON_OWN_JOBS}' && has_no_jobs && ! fits 1; then echo "$said"; else echo 0; fi
  exit
fi
low=1 high=${tasks}
[ $low -eq $high ] || if fits $high; then low=$high; else high=$((high - 1)); fi
while [ $low -lt $high ]; do
  middle=$(((low + high + 1) / 2))
  if fits $middle; then low=$middle; else high=$((middle - 1)); fi
done
echo $low`;
  const answer = (await runForText(shell, { label: 'Checking how many jobs the queue accepts', script })).trim();
  return /^\d+$/.test(answer) ? Number(answer) : { refusal: answer };
}

export function slurmBatch(environment: Environment, release: number): BatchDialect {
  // From 24.05, a job that was once warned of a preemption counts as preempted however it ends.
  const marksWarnedJobs = release >= 24.05;
  // From 25.11, %N is the node's name and not the host's.
  const logNode = `jd_log_node() { ${release >= 25.11 ? 'echo "$jd_node"' : 'hostname -s'}; }`;
  return {
    hooks: [`jd_requeues_warned=${marksWarnedJobs ? 'yes' : ''}`, logNode, runHooks, sideSteps, preemptionHooks].join(
      '\n',
    ),
    sampling: slurmSampling,
    directivePrefix: '#SBATCH',
    scripts: slurmScripts(environment),
    taskVariable: 'SLURM_ARRAY_TASK_ID',
    arrayVariables: (index, count) =>
      Object.fromEntries(
        Object.entries({ ID: index, COUNT: count, MIN: 0, MAX: count - 1, STEP: 1 }).map(([name, value]) => [
          `SLURM_ARRAY_TASK_${name}`,
          String(value),
        ]),
      ),
    runVariables: ({ name, submitFolder }) => variablesAmong({ SLURM_JOB_NAME: name, SLURM_SUBMIT_DIR: submitFolder }),
    commands: { scancel: ownJob, scontrol: ownJob },
    checkSweep,
    asDirectives,
    firstIndex: 0,
    throttles: true,
    waitsForSuccess: true,
    misjudgesWarnedJobs: marksWarnedJobs,
    memoryKillWords: '[Ee]xceeded (job |virtual )?memory limit',
    parseBatchScript,
    asksForOneTask,
    logPathWord: patternAsWord,
    isOwnLog: (pattern) => /^none$/i.test(pattern) || (namesTask(pattern) && namesJob(pattern)),
    submitScript: (submission) => `${sbatchIn(environment)} ${words(submitOptions(submission))}`,
    queuedIn: (reply, tasks) => {
      const [, arrayId, cluster] = /^(\d+)(?:;(\S+))?$/m.exec(reply) ?? [];
      const queued = numberedTasks(arrayId, tasks);
      return queued && { ...queued, cluster };
    },
    remarksIn: (_reply, errors) => errors,
    mayHaveQueued: (_reply, errors) =>
      errors.trim() === '' || /timed out|socket|connection|zero bytes|unexpected message/i.test(errors),
    isQueueLimit: (remarks) => new RegExp(QUEUE_LIMIT).test(remarks),
  };
}
