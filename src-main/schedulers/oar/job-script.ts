import { runForText, type Shell } from '../../connection/shell';
import type { Job } from '../../contract/jobs';
import type { JobScript } from '../scheduler';
import { printFirstScript } from '../script-file';
import { resourcesIn } from './lift';

/** What the default admission rules add to every filter. */
const ADDED_CONDITIONS = /^\((.*)\) AND (?:drain|desktop_computing|besteffort) ?= ?'\w+'$/;

/** OAR keeps only the command. If that is a script without arguments, its file is read. */
export async function scriptOf(shell: Shell, { command, fields, account }: Job): Promise<JobScript | null> {
  if (command === null) return null;
  const workdir = fields.launchingDirectory ?? null;
  const script = printFirstScript(workdir, [command]);
  const text = await runForText(shell, { label: 'Reading the script of the job', script });
  let filter = fields.properties ?? '';
  while (ADDED_CONDITIONS.test(filter)) filter = filter.replace(ADDED_CONDITIONS, '$1');
  const list = /^-l "(?:\{type = 'default'\})?([^"]*)"$/.exec(fields.wanted_resources ?? '')?.[1];
  const sized = list && !list.startsWith('/resource_id=1,') ? (resourcesIn(list) ?? { extra: [`-l "${list}"`] }) : {};
  const resources = {
    ...sized,
    ...(!/^((desktop_computing|besteffort) = '\w+')?$/.test(filter) && { constraint: filter }),
    ...(fields.types && { types: fields.types.split(', ') }),
    ...(account && account !== 'default' && { account }),
  };
  return { script: text || command, workdir, resources };
}
