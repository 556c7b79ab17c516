import { quote } from '../../platform/connection/quote';
import type { Job } from '../../contract/jobs';
import type { JobEntry } from '../scheduler';

/** oarsh puts what it starts into the job's cpuset. */
export const entryTo = ({ id, nodes: [node = ''] }: Job): JobEntry => ({
  hop: (commandLine, hasTerminal) =>
    `export OAR_JOB_ID=${quote(id)}\nexec oarsh ${hasTerminal ? '-tt -e none' : '-T'} ${quote(node)} ${quote(commandLine)}`,
  marks: [`OAR_JOB_ID=${id}`],
});
