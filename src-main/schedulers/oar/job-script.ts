import { posix } from 'node:path';
import { quote } from '../../platform/connection/quote';
import { runSections, type Shell } from '../../platform/connection/shell';
import { splitWords } from '../../contract/common';
import type { Job } from '../../contract/jobs';
import type { Original } from '../batch-scripts';
import { printFirstScript } from '../script-file';

/** What the default admission rules add to every filter. */
const ADDED_CONDITIONS = /^\((.*)\) AND (?:drain|desktop_computing|besteffort) ?= ?'\w+'$/;

/** Its own fields say all of a job's request, whether that came from #OAR lines or from the command line. */
function optionsOf({ id, fields, account, partition, arrayIndex }: Job, isTask: boolean): string[] {
  let filter = fields.properties ?? '';
  while (ADDED_CONDITIONS.test(filter)) filter = filter.replace(ADDED_CONDITIONS, '$1');
  const lists = [...(fields.wanted_resources ?? '').matchAll(/-l "(?:\{type = 'default'\})?([^"]*)"/g)];
  const typed = (flag: string): string | undefined =>
    new RegExp(`\\s${flag}[= ]+([^\\s;]+)`).exec(fields.initial_request ?? '')?.[1];
  const logOf = (file: string | undefined): string | undefined =>
    file?.replace(new RegExp(`(?<!\\d)${id}(?!\\d)`), '%jobid%');
  const options = [
    ...lists.map(([, list]) => ['-l', list]),
    ['-q', partition],
    ['--project', account !== 'default' && account],
    ['-p', !/^((desktop_computing|besteffort) = '\w+')?$/.test(filter) && filter],
    ...(fields.types?.split(', ') ?? []).map((type) => ['-t', type]),
    ['--name', fields.name],
    ['-O', logOf(fields.stdout_file)],
    ['-E', logOf(fields.stderr_file)],
    ...['--checkpoint', '--signal', '--notify'].map((flag) => [flag, typed(flag)]),
    ['--array', isTask && arrayIndex],
  ];
  return options.flatMap(([flag, value]) => (flag && value ? [flag, value] : []));
}

/** OAR keeps the command, with its quotes. If that is a script and its arguments, the script's file is read. */
export async function originalOf(shell: Shell, job: Job): Promise<Original | null> {
  const { command, fields, submittedAt, startedAt } = job;
  if (command === null) return null;
  const from = fields.launchingDirectory ?? '.';
  const [file = '', ...args] = splitWords(command);
  const isPlain = !/[$`*?~;&|<>(){}[\]\n]/.test(command.replace(/'[^']*'/g, '')) && file.includes('/');
  const { text, modified } = await runSections(
    shell,
    'Reading the script of the job',
    {
      text: isPlain ? printFirstScript(from, [file]) : '',
      modified: `date -r ${quote(file)} +%s 2>/dev/null`,
    },
    true,
  );
  const path = text ? posix.resolve(from, file) : undefined;
  const isTask = job.arrayIndex !== null && (job.arrayIndex !== '1' || /--array/.test(fields.initial_request ?? ''));
  const unknown = [
    ...(path && Number(modified) > (startedAt ?? submittedAt ?? 0)
      ? [`${path} has changed since the job ran. It is submitted as it is now.`]
      : []),
    ...(fields.dependencies ? [`Left out, since their time has passed: -a ${fields.dependencies}`] : []),
  ];
  return {
    // Any other command is run by the user's shell.
    script: text || `#!/bin/sh\nexec "\${SHELL:-/bin/sh}" -c ${quote(command)}\n`,
    batch: {
      ...{ from, unknown, skipsDirectives: true, options: optionsOf(job, isTask) },
      ...(path ? { path, args, fileName: posix.basename(path) } : { args: [], fileName: 'command.sh' }),
      ...(isTask && { only: [job.arrayIndex ?? '1'] }),
    },
  };
}
