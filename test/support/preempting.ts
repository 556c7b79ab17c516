import { onLab } from '../lab/slurm';
import { openLab } from './slurm-profile';

export const sbatch = (options: string, script: string) =>
  onLab(`sbatch --parsable -t 10 -o /dev/null ${options} --wrap '${script}'`);
export const preempt = (node: string, options = '-p high') => sbatch(`${options} -w ${node} --exclusive`, 'true');
export const stateOf = (id: string) => onLab(`squeue -h -t all -j ${id} -O State:,RestartCnt: | tr -s ' '`);

/** Waits until the job's grace has begun. */
export const UNTIL_GRACE = `until squeue -h -j \${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}\${SLURM_ARRAY_JOB_ID:+_$SLURM_ARRAY_TASK_ID} -O PreemptTime | grep -q '^[0-9]'; do sleep 1; done`;

export async function open(options: string[] = []) {
  const lab = await openLab({ options });
  return { ...lab, ask: (...args: string[]) => lab.cli.json('preemption', '-c', 'lab', ...args) };
}
