// Finds out how a job was submitted, from the controller, from accounting, and from the files that remain.
import { posix } from 'node:path';
import { quote, words } from '../../platform/connection/quote';
import { runSections, type Shell } from '../../platform/connection/shell';
import type { Job, JobFields } from '../../contract/jobs';
import { parseDuration, parseMemory } from '../../contract/common';
import type { Original } from '../batch-scripts';
import type { Option } from '../requests';
import { printFirstScript } from '../script-file';
import { PREAMBLE } from './command';
import { directivesIn, spellOption, type Options } from './directives';
import { gpuRequestsIn } from './gpu-request';
import { settingsOfJob, type Settings } from './records';
import { MEMORY_OPTIONS } from './request';
import { merged } from './script-request';
import { fileCandidates, parseSubmitLine, type SubmitLine } from './submit-line';

const WRAPPED = '#!/bin/sh\n# This script was created by sbatch --wrap.\n\n';
const SCRIPT_NAME = /^\S+\.(sh|bash|sbatch|slurm|sl|job|sub|batch|py|R|pl|jl)$/;
/** They concern the one call of sbatch, and not the job. */
const OF_THE_CALL = ['parsable', 'wait', 'quiet', 'verbose', 'wrap', 'clusters'];
/** They said when it was to start, and that time has passed. */
const OF_THE_TIME = ['dependency', 'begin', 'deadline', 'hold'];

export interface Traces extends SubmitLine {
  /** Null if neither Slurm nor the disk has it. */
  script: string | null;
  /** Whether the script is that of a file that has changed since the submission. */
  hasChanged: boolean;
  path: string | null;
  hasLine: boolean;
}

/**
 * Where only accounting has the command line, it may have to be waited for: it learns of a job some seconds late, and
 * of a short one's end before its command line.
 */
const submitLinesScript = (job: Job): string => `for pause in 0 1 2 4 8; do
  sleep $pause
  rows=$(sacct -nPXD --jobs=${quote(job.arrayId ?? job.id)} --format=JobIDRaw,SubmitLine 2>/dev/null) || break
  case $rows in '') ;; *'|'[![:space:]]*) break ;; *) [ $(($(date +%s) - ${job.submittedAt ?? 0})) -lt 120 ] || break ;; esac
done
printf '%s\\n' "$rows"`;

/** The controller has a script for some minutes, and accounting only where the site stores them. Else its file may remain. */
export async function tracesOf(shell: Shell, job: Job, fields: JobFields): Promise<Traces> {
  const field = settingsOfJob(fields);
  const [workdir, command] = [field('WorkDir'), field('Command').replace('(null)', '')];
  const candidates = [...fileCandidates(`sbatch ${command}`), ...fileCandidates(field('SubmitLine'))];
  const id = quote(job.rawId ?? job.arrayId ?? job.id);
  const found = await runSections(
    shell,
    `Reading the script of job ${job.id}`,
    {
      controller: `${PREAMBLE}\nscontrol write batch_script ${id} - 2>/dev/null`,
      accounting: `sacct --batch-script --jobs=${quote(job.id)} 2>/dev/null | sed -n '/^#!/,$p'`,
      line: field('SubmitLine') ? '' : submitLinesScript(job),
    },
    true,
  );
  const stored = [found.controller, found.accounting].find((text) => text.startsWith('#!')) ?? null;
  let line = field('SubmitLine') || (/^\d+\|([^]*?)\n(?=\d+\||$)/.exec(found.line)?.[1] ?? '');
  if (stored?.startsWith(WRAPPED))
    line = line.replace(new RegExp(` --wrap[= ]${escaped(stored.slice(WRAPPED.length, -1))}`), '');

  const names = [...new Set([...candidates, ...fileCandidates(line)])];
  const { existing } = await runSections(shell, 'Looking for its file', {
    existing: `cd ${quote(workdir || '.')} 2>/dev/null; for file in ${words(names)}; do
  [ -f "$file" ] && [ "$(head -c 2 "$file")" = '#!' ] && printf '%s\\0%s\\0' "$file" "$(date -r "$file" +%s)"
done 2>/dev/null; :`,
  });
  const modified = new Map([...existing.matchAll(/([^\0]*)\0(\d*)\0/g)].map(([, name = '', at]) => [name, Number(at)]));
  const commandPath = fileCandidates(`sbatch ${command}`).find((name) => modified.has(name)) ?? command.split(' ')[0];
  const endsCommand = (phrase: string): boolean =>
    `/${commandPath ?? ''}`.endsWith(`/${posix.normalize(phrase).replace(/^(\.\.\/|\/)+/, '')}`);
  const isScript = (phrase: string): boolean =>
    commandPath ? endsCommand(phrase) : modified.size > 0 ? modified.has(phrase) : SCRIPT_NAME.test(phrase);
  const parsed = parseSubmitLine(line, isScript);
  const typed = commandPath || parsed.file;
  const path = typed && modified.has(typed) ? posix.resolve(workdir, typed) : null;
  const wrapped = parsed.options.find(({ name }) => name === 'wrap')?.value;
  const known = stored ?? (wrapped ? `${WRAPPED}${wrapped}\n` : null);
  const { file = '' } =
    known === null && path !== null
      ? await runSections(shell, `Reading ${path}`, { file: printFirstScript(null, [path]) }, true)
      : {};
  const firstSubmitted = job.earlierAttempts[0]?.startedAt ?? job.submittedAt ?? 0;
  return {
    ...parsed,
    script: known ?? (file || null),
    hasChanged: known === null && (modified.get(typed ?? '') ?? 0) > firstSubmitted,
    path,
    hasLine: line !== '',
  };
}

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** The options for what the job had, where its script and its command line say otherwise: after an edit, or by a variable. */
function grantedOptions(job: Job, field: Settings, asked: Options, hasLine: boolean): Option[] {
  const minutes = job.timeLimitSeconds && Math.ceil(job.timeLimitSeconds / 60);
  const askedMinutes = Math.ceil((parseDuration(asked.get('time') ?? '') ?? 0) / 60);
  const gpus = [job.gpuModels.length === 1 && job.gpuModels[0], job.gpus].filter(Boolean).join(':');
  const above = (name: string, key: string): string | false =>
    !hasLine && !asked.has(name) && parseInt(field(key), 10) > 1 && String(parseInt(field(key), 10));
  const lacksMemory = !MEMORY_OPTIONS.some((name) => asked.has(name));
  const granted = {
    account: job.account !== asked.get('account') && job.account,
    qos: job.qos !== (asked.get('qos') ?? 'normal') && job.qos,
    partition: !`,${asked.get('partition') ?? ''},`.includes(`,${job.partition ?? ''},`) && job.partition,
    time: minutes !== askedMinutes && !asked.has('time-min') && minutes && String(minutes),
    'job-name': job.name !== asked.get('job-name') && job.name,
    gpus: job.gpus > 0 && gpuRequestsIn(asked).size === 0 && !asked.has('exclusive') && gpus,
    mem: lacksMemory && (parseMemory(field('MinMemoryNode')) ?? 0) > 0 && field('MinMemoryNode'),
    nodes: above('nodes', 'NumNodes'),
    ntasks: above('ntasks', 'NumTasks'),
    'cpus-per-task': above('cpus-per-task', 'CPUs/Task'),
  };
  return Object.entries(granted).flatMap(([name, value]) => (value ? { name, value } : []));
}

function unknownsOf({ hasChanged, hasLine, args, options, path }: Traces, asked: Options): string[] {
  const exported = (asked.get('export') ?? 'ALL').split(',');
  const bare = exported.filter((item) => !item.includes('=') && !/^(ALL|NONE|NIL)$/i.test(item));
  const dropped = options.filter(({ name }) => OF_THE_TIME.includes(name)).map(spellOption);
  return [
    hasChanged &&
      `The script as it ran is gone, and ${path ?? 'its file'} has changed since. It is submitted as it is now.`,
    !hasLine && 'The command line of sbatch is not recorded, so its options and arguments are not known.',
    args.length > 1 &&
      `Slurm keeps arguments without their quotes. They are sent as ${args.length} words: ${args.join(' ')}`,
    bare.length > 0 && `The values that ${bare.join(', ')} had are not recorded. They come from your login.`,
    exported.some((item) => /^ALL$/i.test(item)) &&
      'The variables of the shell that submitted it are not recorded. It gets those of your login.',
    dropped.length > 0 && `Left out, since their time has passed: ${dropped.join(' ')}`,
    asked.has('chdir') &&
      'The folder that it was submitted from is not recorded. It is submitted from its working folder.',
  ].filter((line) => line !== false);
}

/** Null if the script is no longer to be had. */
export function originalOf(job: Job, fields: JobFields, traces: Traces): Original | null {
  const { script, path, file, args, hasLine } = traces;
  if (script === null) return null;
  const field = settingsOfJob(fields);
  const isMarker = ({ value }: Option): boolean => /(^|\/)jobdeck:[\w.-]+:(\/|$)/.test(value ?? '');
  const typed = traces.options.filter(
    (option) => ![...OF_THE_CALL, ...OF_THE_TIME].includes(option.name) && !isMarker(option),
  );
  const { options: directives, parts } = directivesIn(script);
  const fileName = posix.basename(file ?? path ?? (script.startsWith(WRAPPED) ? 'wrap' : 'sbatch'));
  const asked = merged(
    [{ name: 'job-name', value: fileName }],
    directives.filter(({ part }) => part === 0),
    typed,
  );
  const from = field('WorkDir');
  const added = [
    ...(parts > 1 && !job.id.endsWith('+0') ? [] : grantedOptions(job, field, asked, hasLine)),
    ...(asked.has('chdir') ? [{ name: 'chdir', value: from }] : []),
    ...(job.arrayIndex !== null && !asked.has('array') ? [{ name: 'array', value: job.arrayIndex }] : []),
  ];
  const options = [...merged(typed, added)].map(([name, value]) => spellOption({ name, value }));
  const batch = { fileName, from, options, args, unknown: unknownsOf(traces, asked), ...(path !== null && { path }) };
  return { script, batch };
}
