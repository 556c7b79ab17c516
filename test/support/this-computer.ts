import { existsSync, readFileSync } from 'node:fs';
import { Cli } from './cli';
import { scratch } from './fixtures';
import { InProcessCli } from './in-process-cli';
import { sweepTools } from './scheduler-suite';

/** With an environment, even an empty one, each command is a process of its own. */
export async function open(env?: NodeJS.ProcessEnv, slots = 3) {
  const cli = env ? new Cli(scratch(), env) : new InProcessCli(scratch());
  await cli.json('resize', '-c', 'local', String(slots));
  const target = { cli, cluster: 'local' };
  return { ...target, ...sweepTools(target) };
}

export const textOf = (run, name: string) =>
  existsSync(`${run.directory}/${name}`) ? readFileSync(`${run.directory}/${name}`, 'utf8') : '';
