import { quote, quotePath } from '../../platform/connection/quote';
import type { Hop } from '../../platform/connection/program';
import type { Job } from '../../contract/jobs';
import type { JobEntry } from '../scheduler';

/** The head's ssh, with the config that the queue's program would take. */
export function hopTo(worker: string, sshConfig: string | null): Hop {
  const [address = '', port] = worker.split(':');
  const config = sshConfig?.match(/^[^$]+$/) ? quotePath(sshConfig) : "''";
  return (commandLine, hasTerminal) => `set -- ${port ? `-p ${port}` : ''}
[ ! -O ${config} ] || set -- "$@" -F ${config}
exec ssh "$@" ${hasTerminal ? '-tt -e none' : '-T'} -ax -o BatchMode=yes -o ClearAllForwardings=yes -o ConnectTimeout=10 \\
  -o ServerAliveInterval=15 -o LogLevel=ERROR -- ${quote(address)} ${quote(commandLine)}`;
}

/** Nothing confines a job here, so its variables alone make a process a part of it. Ids repeat from pool to pool. */
export function entryTo({ id, command }: Job, hop: Hop | undefined): JobEntry {
  const sweep = /([\w-]+)\/submissions\/\d+\/job\.sh$/.exec(command ?? '')?.[1] ?? '';
  return { hop, marks: [`JOBDECK_POOL_JOB=${id}`, `JOBDECK_RUN_DIR=.*/${sweep}/runs/.*`], isUnconfined: true };
}
