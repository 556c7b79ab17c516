import { quote, words } from '../../connection/quote';
import { runForText, type Shell } from '../../connection/shell';
import { numberedTasks, type BatchDialect, type Room, type Submission } from '../scheduler';
import type { Environment } from './environment';
import { asksForOneTask, lift } from './lift';
import { patternAsWord } from './log-paths';
import preemptionHooks from './preemption-hooks.sh?raw';
import { slurmSampling } from './sampling';
import sideSteps from './side-steps.sh?raw';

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

function submitOptions({ name, folder, tasks, options, maxConcurrent, after, afterSuccess }: Submission): string[] {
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
    `--array=0-${tasks - 1}${maxConcurrent === null ? '' : `%${maxConcurrent}`}`,
    `--chdir=${folder}`,
    `--output=${folder.replaceAll('%', '%%')}/task-%a.log`,
    '--open-mode=append',
    `${folder}/job.sh`,
  ];
}

/**
 * Halves its way to the largest array that the queue has room for. A full queue costs one dry run. Any other objection
 * is left for the real submission to report, since a site can treat a dry run differently.
 */
export async function room(
  shell: Shell,
  environment: Environment,
  { options, tasks, folder }: Pick<Submission, 'options' | 'tasks' | 'folder'>,
): Promise<Room> {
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
  const answer = (await runForText(shell, { label: 'Asking for room in the queue', script })).trim();
  return /^\d+$/.test(answer) ? Number(answer) : { refusal: answer };
}

export function slurmBatch(environment: Environment, release: number): BatchDialect {
  // From 24.05, a job that was once warned of a preemption counts as preempted however it ends.
  const marksWarnedJobs = release >= 24.05;
  return {
    hooks: [
      'jd_task=$SLURM_ARRAY_TASK_ID jd_job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID',
      'jd_restarts=${SLURM_RESTART_COUNT:-0} jd_node=${SLURMD_NODENAME:-$(hostname)} jd_nodes=',
      `jd_partition=\${SLURM_JOB_PARTITION-} jd_requeues_warned=${marksWarnedJobs ? 'yes' : ''}`,
      // A job's own cluster needs no name, and with one each command would ask the database first.
      'jd_slurm() (unset SLURM_CLUSTERS $(env | sed -nE \'s/^((SQUEUE|SCANCEL)_[A-Z0-9_]*)=.*/\\1/p\'); exec "$@")',
      '[ "${SLURM_JOB_NUM_NODES:-1}" -eq 1 ] || jd_nodes=$(jd_slurm scontrol show hostnames 2>/dev/null | paste -sd, -)',
      'jd_cancel_waiting() { jd_slurm scancel --state=PENDING "$SLURM_ARRAY_JOB_ID"; }',
      sideSteps,
      preemptionHooks,
    ].join('\n'),
    sampling: slurmSampling,
    directivePrefix: '#SBATCH',
    startFolderVariables: ['SLURM_SUBMIT_DIR'],
    firstIndex: 0,
    throttles: true,
    waitsForSuccess: true,
    misjudgesWarnedJobs: marksWarnedJobs,
    memoryKillWords: '[Ee]xceeded (job |virtual )?memory limit',
    lift,
    asksForOneTask,
    logPathWord: patternAsWord,
    differsByTask: (pattern) => /%\d*[aJjS]/.test(pattern),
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
