import { quote } from '../../platform/connection/quote';
import type { Job } from '../../contract/jobs';
import type { JobEntry } from '../scheduler';
import { rawIdOf } from './sampling';
import sideSteps from './side-steps.sh?raw';

/** A step on the job's first node. It needs no SSH to that node, which many sites forbid. */
export function entryTo(job: Job, cluster: string | null): JobEntry {
  const [id, node = ''] = [rawIdOf(job), job.nodes[0]];
  const clusters = cluster === null ? '' : `--clusters=${quote(cluster)}`;
  return {
    // A step that names no GPUs would see only those of one task.
    hop: (commandLine, hasTerminal) => `${sideSteps}
may_overlap || exit
gpus=$(scontrol ${clusters} --details show job ${id} | awk '/^ *Nodes=.* CPU_IDs=/ {
  sub(/.* GRES=/, ""); gsub(/\\([^)]*\\)/, "")
  for (count = split($0, gres, ","); count > 0; count--) if (sub(/^gpu:(.*:)?/, "", gres[count])) sum += gres[count]
  if (sum) print "--gres=gpu:" sum
  exit }')
forget_job
exec srun ${clusters} --jobid=${id} $step_options $gpus --job-name=jobdeck-terminal --nodes=1 --ntasks=1 \\
  --nodelist=${quote(node)} --immediate=30 ${hasTerminal ? '--pty' : '--unbuffered'} ${commandLine}`,
    marks: [`SLURM_JOB_ID=${id}`, `SLURMD_NODENAME=${node}`],
    // In Slurm 26.05 the batch script has a SLURM_STEP_ID too.
    strangers: 'SLURM_STEP_NODELIST',
    ownVariables: '(SLURM|SRUN)_',
  };
}
