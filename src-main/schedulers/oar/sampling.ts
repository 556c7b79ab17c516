import { quote, words } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import type { SamplerHooks } from '../runner/sampler-files';
import type { Attachment } from '../scheduler';
import spread from './spread.sh?raw';

/**
 * Prints the GPUs among a job's resources on one node, from lines such as `host = 'n1' , gpudevice = '2'`. Where the site
 * does not number them on each host, only their use tells which are the job's.
 */
const GPUS_OF_NODE = `
function value(name,    text) {
  if (!match(" " $0, "[ ,]" name " = \\047[^\\047]*")) return ""
  text = substr(" " $0, RSTART, RLENGTH); sub(/.*\\047/, "", text)
  return text
}
value("network_address") == node {
  device = value("gpu_?device"); sub(/.*nvidia/, "", device)
  if (device ~ /^[0-9]+$/ && !seen[device]++) list = list (list == "" ? "" : ",") device
}
END { print (list == "" ? "used" : list) }`;

export const oarSampling: SamplerHooks = {
  // JOBDECK_NODE tells apart nodes that share one table of processes, as those of a test cluster do.
  onNode: `mark=OAR_JOB_ID=\${OAR_JOB_ID-} node_mark=\${JOBDECK_NODE:+JOBDECK_NODE=$JOBDECK_NODE}
gpus=$(awk -v node="$node" ${quote(GPUS_OF_NODE)} "\${OAR_RESOURCE_PROPERTIES_FILE:-/dev/null}" 2>/dev/null) || gpus=used
[ ! -e "\${OAR_NODEFILE-}" ] || job_lives() { [ -e "$OAR_NODEFILE" ]; }`,
  spread,
};

/** oarsh puts each sampler in the job's cpuset, which OAR empties when the job ends. */
export async function attach(shell: Shell, job: Job, { sampler, folder, seconds }: Attachment): Promise<void> {
  const starts = job.nodes.map((node) => {
    const start = `nohup sh ${words([sampler, folder, String(seconds), 'job', node])} </dev/null >/dev/null 2>&1 &`;
    return `oarsh ${quote(node)} ${quote(`sh -c ${quote(start)}`)} >/dev/null &`;
  });
  const script = `export OAR_JOB_ID=${quote(job.id)}
cd ${quote(folder)} || exit
${starts.join('\n')}
wait
for pause in 0 1 2; do
  sleep $pause
  ! ls | grep -q '^cpu-' || exit 0
done
echo 'the sampler did not start' >&2
exit 1`;
  await runForText(shell, { label: 'Attaching the sampler', script });
}
