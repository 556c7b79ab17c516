import { words } from '../../connection/quote';
import { runForText, type Shell } from '../../connection/shell';
import { numberedTasks, type BatchDialect, type Submission } from '../scheduler';
import { lift } from './lift';
import { patternAsWord } from './log-paths';
import preemptionHooks from './preemption-hooks.sh?raw';
import { slurmSampling } from './sampling';
import sideSteps from './side-steps.sh?raw';

const DEPENDENCY = '--dependency=';

function submitScript({ name, folder, tasks, options, maxConcurrent, after, afterSuccess }: Submission): string {
  const own = options.find((option) => option.startsWith(DEPENDENCY));
  const dependencies = [
    own?.slice(DEPENDENCY.length),
    after.length > 0 && `afterany:${after.join(':')}`,
    afterSuccess.length > 0 && `afterok:${afterSuccess.join(':')}`,
  ].filter(Boolean);
  return `sbatch ${words([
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
  ])}`;
}

/** The sentence about policy alone covers size and time limits too. A code before it then says which it was. */
function isQueueLimit(errors: string): boolean {
  if (/SubmitJob|temporarily (unable|unavailable)/i.test(errors)) return true;
  return errors.includes('job submit limit') && !/\b(QOS|Assoc)(Max|Grp|Min)\w+/.test(errors);
}

/** Halves its way to the largest array that a dry run passes. A full queue costs one call. */
export async function room(shell: Shell, options: string[], tasks: number): Promise<number> {
  const script = `fits() { sbatch ${words(options)} --test-only --array=0-$(($1 - 1)) --wrap=: >/dev/null 2>&1; }
low=0 high=${tasks}
if fits 1; then low=1; else high=0; fi
[ $low -eq $high ] || if fits $high; then low=$high; else high=$((high - 1)); fi
while [ $low -lt $high ]; do
  middle=$(((low + high + 1) / 2))
  if fits $middle; then low=$middle; else high=$((middle - 1)); fi
done
echo $low`;
  return Number(await runForText(shell, { label: 'Asking for room in the queue', script }));
}

export const slurmBatch: BatchDialect = {
  hooks: [
    'jd_task=$SLURM_ARRAY_TASK_ID jd_job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID',
    'jd_restarts=${SLURM_RESTART_COUNT:-0} jd_node=${SLURMD_NODENAME:-$(hostname)} jd_nodes=',
    '[ "${SLURM_JOB_NUM_NODES:-1}" -eq 1 ] || jd_nodes=$(scontrol show hostnames 2>/dev/null | paste -sd, -)',
    'jd_cancel_waiting() { scancel --state=PENDING "$SLURM_ARRAY_JOB_ID"; }',
    sideSteps,
    preemptionHooks,
  ].join('\n'),
  sampling: slurmSampling,
  directivePrefix: '#SBATCH',
  startFolderVariables: ['SLURM_SUBMIT_DIR'],
  firstIndex: 0,
  throttles: true,
  waitsForSuccess: true,
  lift,
  logPathWord: patternAsWord,
  differsByTask: (pattern) => /%\d*[aJj]/.test(pattern),
  submitScript,
  queuedIn: (reply, tasks) => numberedTasks(/^(\d+)(?:;\S+)?$/m.exec(reply)?.[1], tasks),
  remarksIn: (_reply, errors) => errors,
  mayHaveQueued: (_reply, errors) =>
    errors.trim() === '' || /timed out|socket|connection|zero bytes|unexpected message/i.test(errors),
  isQueueLimit,
};
