import { existsSync, readFileSync } from 'node:fs';
import { Cli } from '../support/cli';
import { scratch } from '../support/fixtures';
import { sweepTools } from '../support/scheduler-suite';

export async function open(env = {}, slots = 3) {
  const cli = new Cli(scratch(), env);
  await cli.json('resize', '-c', 'local', String(slots));
  const target = { cli, cluster: 'local' };
  return { ...target, ...sweepTools(target) };
}

export const textOf = (run, name: string) =>
  existsSync(`${run.directory}/${name}`) ? readFileSync(`${run.directory}/${name}`, 'utf8') : '';
