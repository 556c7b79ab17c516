import { quote, words } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import type { SamplerHooks } from '../runner/sampler-files';
import type { Attachment } from '../scheduler';
import samplerStepAlone from './sampler-step.sh?raw';
import sideSteps from './side-steps.sh?raw';

/** Whether a step is one that Jobdeck runs beside the job's own. */
export const isSideStep = (name = ''): boolean => /^jobdeck-(sampler|watch|terminal)$/.test(name);
const samplerStep = `${sideSteps}\n${samplerStepAlone}`;
const START_SECONDS = 20;

export const slurmSampling: SamplerHooks = {
  // A step inherits SLURM_JOB_GPUS from the first node, and a job without GPUs may inherit the others from a login.
  onNode: `mark=SLURM_JOB_ID=$SLURM_JOB_ID node_mark=SLURMD_NODENAME=$node
case $until in input | job) gpus=\${SLURM_STEP_GPUS-} ;; *) gpus=\${SLURM_JOB_GPUS-} ;; esac
[ -z "$gpus" ] || gpus=\${CUDA_VISIBLE_DEVICES:-\${ROCR_VISIBLE_DEVICES:-$gpus}}`,
  spread: `unset SLURM_CLUSTERS\n${samplerStep}\nsampler_step "$SLURM_JOB_ID" "$1" "$2" "$3" input "$5"\n`,
};

export const rawIdOf = (job: Job): string => job.rawId ?? job.id;

/**
 * A step goes on without its srun, as when a login node fails. So once the samplers have begun, srun is killed, after the
 * child that it keeps for cancelling the step in that case.
 */
export async function attach(
  shell: Shell,
  job: Job,
  { sampler, folder, seconds }: Attachment,
  cluster: string | null,
): Promise<void> {
  const options = ['--input=none', '--immediate=10', ...(cluster === null ? [] : [`--clusters=${cluster}`])];
  const script = `${samplerStep}
cd ${quote(folder)} || exit
(sampler_step ${words([rawIdOf(job), sampler, folder, String(seconds), 'job'])} '' ${words(options)}) >/dev/null 2>attach.log &
client=$! tries=0
begun() { ls | grep -c '^cpu-'; }
while [ "$(begun)" -lt ${job.nodes.length || 1} ] && [ $((tries += 1)) -le ${START_SECONDS} ] && kill -0 $client 2>/dev/null; do sleep 1; done
if [ "$(begun)" -eq 0 ]; then
  kill $client 2>/dev/null
  grep . attach.log >&2 || echo 'the step did not start' >&2
  exit 1
fi
kill -s KILL $(ps -A -o pid= -o ppid= | awk -v client=$client '$2 == client { print $1 }') $client 2>/dev/null
rm -f attach.log`;
  await runForText(shell, { label: 'Attaching the sampler', script });
}
