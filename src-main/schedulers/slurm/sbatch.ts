import { words } from '../../connection/quote';
import type { BatchDialect, Submission } from '../scheduler';
import { patternAsWord } from './log-paths';
import { requests } from './request';

const DEPENDENCY = '--dependency=';

function submitScript({ name, folder, tasks, options, maxConcurrent, after }: Submission): string {
  const own = options.find((option) => option.startsWith(DEPENDENCY));
  const dependencies = [own?.slice(DEPENDENCY.length), after.length > 0 && `afterany:${after.join(':')}`].filter(
    Boolean,
  );
  return `sbatch ${words([
    ...options.filter((option) => option !== own),
    ...(dependencies.length > 0 ? [DEPENDENCY + dependencies.join(',')] : []),
    '--parsable',
    `--job-name=${name}`,
    `--array=0-${tasks - 1}${maxConcurrent === null ? '' : `%${maxConcurrent}`}`,
    `--chdir=${folder}`,
    `--output=${folder.replaceAll('%', '%%')}/task-%a.log`,
    '--open-mode=append',
    `${folder}/job.sh`,
  ])}`;
}

export const slurmBatch: BatchDialect = {
  hooks: [
    'jd_task=$SLURM_ARRAY_TASK_ID jd_job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID',
    'jd_restarts=${SLURM_RESTART_COUNT:-0} jd_node=${SLURMD_NODENAME:-$(hostname)} jd_nodes=',
    '[ "${SLURM_JOB_NUM_NODES:-1}" -eq 1 ] || jd_nodes=$(scontrol show hostnames 2>/dev/null | paste -sd, -)',
  ].join('\n'),
  startFolderVariable: 'SLURM_SUBMIT_DIR',
  requests,
  logPathWord: patternAsWord,
  differsByTask: (pattern) => /%\d*[aJj]/.test(pattern),
  submitScript,
  arrayIdIn: (reply) => /^(\d+)(?:;\S+)?$/m.exec(reply)?.[1] ?? null,
  mayHaveQueued: (errors) =>
    errors.trim() === '' || /timed out|socket|connection|zero bytes|unexpected message/i.test(errors),
  taskId: (arrayId, task) => `${arrayId}_${task}`,
};
