import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Job, JobFields } from '../../contract/jobs';
import { runSlurm } from './command';

/** These stand alone on a line and may hold anything, `Name=value` and line breaks included. */
const WHOLE_LINE = /^(Command|SubmitLine|WorkDir|Comment|AdminComment|SystemComment|Extra|StdErr|StdIn|StdOut)=(.*)$/s;

/** The fields of the first job in `scontrol show job`. A name can imitate fields, so the known one is cut out first. */
export function parseJobFields(output: string, name: string): JobFields {
  const [record = ''] = output.replace(`JobName=${name}\n`, 'JobName=\n').split(/\n\s*\n(?=JobId=)/);
  return record.split(/\n +(?=[A-Za-z][\w/:]*=)/).flatMap((padded) => {
    const line = padded.trim();
    const whole = WHOLE_LINE.exec(line);
    const pairs = whole ? [whole] : [...line.matchAll(/([A-Za-z][\w/:]*)=(.*?)(?= [A-Za-z][\w/:]*=|$)/gm)];
    return pairs.map(([, key = '', value = '']): [string, string] => [key, key === 'JobName' ? name : value]);
  });
}

/** Null once the controller has forgotten the job, some minutes after its end. */
export async function showJob(shell: Shell, job: Job): Promise<JobFields | null> {
  // Of an array that it still has, a forgotten task is "not found", on either stream.
  const script = `shown=$(scontrol show job ${quote(job.id)}) || { echo "$shown" >&2; exit 1; }\nprintf '%s\\n' "$shown"`;
  const command = { label: `Reading job ${job.id}`, script };
  const output = await runSlurm(shell, command, /Invalid job id specified|Job \S+ not found/);
  return output?.includes('JobId=') ? parseJobFields(output, job.name) : null;
}
