import { clusterCommand } from './command';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { inputError } from '../../contract/common';
import type { Sweep } from '../../contract/sweeps';
import { jobIds } from './arguments';
import { warn } from './output';
import { withSession, type Session } from './session';
import { AGAIN_OPTION, resumably, submitOnce } from './submitting';
import { showSweep } from './sweep-output';

interface SubmitOptions {
  cluster: string;
  remote?: boolean;
  from?: string;
  option?: string[];
  again?: boolean;
}

/** `--time=5` is one word, whatever follows the `=`, and `-p gpu` is two. */
function schedulerOption(text: string, earlier: string[] = []): string[] {
  const [, name, value] = /^(--?[\w-]+)\s+([^]+)$/.exec(text) ?? [];
  return [...earlier, ...(name === undefined || value === undefined ? [text] : [name, value])];
}

function show(session: Session, sweep: Sweep, saidAlready: string[] = []): void {
  warn(sweep.notices.filter((notice) => !saidAlready.includes(notice)));
  showSweep(session, sweep);
}

async function submit(session: Session, path: string, args: string[], options: SubmitOptions): Promise<void> {
  const { remote = false, from, option = [] } = options;
  const { api } = session;
  // A local file is read before signing in, so that a typo costs no second factor.
  const { id } = await session.cluster(options.cluster);
  const open = () => api.openScript({ cluster: id, path: remote ? path : resolve(path), remote });
  const local = remote ? null : await open();
  const cluster = await session.connect(options.cluster);
  const opened = local ?? (await open());
  const definition = { ...opened, batch: { ...opened.batch, from, options: option, args } };
  show(session, await submitOnce(session, cluster, definition, options));
}

async function resubmit(session: Session, text: string, { cluster: name, again }: SubmitOptions): Promise<void> {
  const { api } = session;
  const [job = '', ...others] = jobIds(text);
  if (others.length > 0) throw inputError('Name one job, one task or one array.');
  const cluster = await session.connect(name);
  const { definition, change } = await api.planResubmission({ cluster, job });
  const unknown = definition.batch?.unknown ?? [];
  warn(unknown);
  const sweep = change
    ? resumably(session, change.sweep, () => api.changeSweep(change))
    : submitOnce(session, cluster, definition, { again });
  show(session, await sweep, unknown);
}

export function addScriptCommands(program: Command): void {
  clusterCommand(program, 'submit <script> [arg...]', 'send a batch script as it is; its own arguments follow --')
    .option('--remote', 'the script is on the cluster')
    .option('--from <folder>', "the folder to submit from (default: the script's own with --remote, else home)")
    .option('--option <option>', "one option for the scheduler's command line; can be repeated", schedulerOption)
    .option(...AGAIN_OPTION)
    .action((path: string, args: string[], options: SubmitOptions) =>
      withSession(program, (session) => submit(session, path, args, options)),
    );
  clusterCommand(program, 'resubmit <id>', 'send a job, a task or an array again as it was')
    .option(...AGAIN_OPTION)
    .action((id: string, options: SubmitOptions) => withSession(program, (session) => resubmit(session, id, options)));
}
