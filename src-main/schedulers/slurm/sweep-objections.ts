// What a script can do as a plain job, and cannot as a run of a sweep, whose job is the wrapper.
import { inputError } from '../../contract/common';
import type { SweepDefinition } from '../../contract/sweeps';
import { requireOwnIndex, type Option } from '../requests';
import { directivesIn, lineName, splitOptions } from './directives';

const AS_IT_IS = 'Or submit the script as it is, without parameters.';
const FILE_OPTIONS = ['export-file', 'nodefile', 'bbf', 'container'];
/** Those that the wrapper passes on to the script. */
const PASSED_SIGNALS = /^(SIG)?(HUP|INT|QUIT|USR1|USR2|TERM)$|^(1|2|3|10|12|15)$/i;

function objectionTo({ name, value }: Option): string | null {
  const text = value ?? '';
  const namesFile = FILE_OPTIONS.includes(name) || (['nodelist', 'exclude'].includes(name) && text.includes('/'));
  if (name === 'input' && !/^(none|\/dev\/null)$/i.test(text)) return 'Redirect the input in the script: exec <FILE.';
  if (namesFile && !/^[/{]/.test(text))
    return 'Give its whole path, since runs are submitted from a folder of their own.';
  if (name === 'dependency' && /singleton/.test(text))
    return 'All runs have one name to Slurm. Use maxConcurrent or after.';
  if (name === 'dependency' && /aftercorr|\?/.test(text)) return 'Use after, or a list of afterok and afterany.';
  const [, signal] = (name === 'signal' && /^R?BR?:([^@]+)/i.exec(text)) || [];
  return signal && !PASSED_SIGNALS.test(signal) ? 'Choose USR1, USR2, TERM, INT, HUP or QUIT.' : null;
}

const ABOUT_ITSELF: [pattern: RegExp, what: string, hint: string][] = [
  [
    /\bsbatch\b.*(\$\{?0\b|BASH_SOURCE)/,
    'submits the script again, without the resources of its run',
    'Use onPreempt.',
  ],
  [
    /\bscontrol\b.*\bshow\s+job.*\b(Command|StdOut|StdErr)\b/i,
    "asks Slurm for the job's own files, which are those of Jobdeck's wrapper",
    'Use {run_dir} or {files_dir}.',
  ],
];

/** Throws for the first line that would not do what it does in a plain job. `unused` are the parameters that no text has. */
export function checkSweep(definition: SweepDefinition, unused: string[]): void {
  const { script, resources } = definition;
  const refuse = (field: string, message: string, hint: string): never => {
    throw inputError(message, { field, hint: `${hint} ${AS_IT_IS}` });
  };
  const extra = splitOptions(resources.extra?.join(' ') ?? '', 'resources.extra', 'resources.extra');
  for (const option of [...directivesIn(script).options, ...extra.map((each) => ({ ...each, lineIndex: null }))]) {
    const [hint, isExtra] = [objectionTo(option), option.lineIndex === null];
    const where = option.lineIndex === null ? 'resources.extra' : lineName(option.lineIndex);
    if (hint)
      refuse(
        isExtra ? where : 'script',
        `${where} has --${option.name}=${option.value ?? ''}, which a sweep cannot use.`,
        hint,
      );
  }
  const lines = script.split('\n').map((line) => line.replace(/^\s*#.*/, ''));
  for (const [pattern, what, hint] of ABOUT_ITSELF) {
    const index = lines.findIndex((line) => pattern.test(line));
    if (index >= 0) refuse('script', `${lineName(index)} ${what}.`, hint);
  }
  requireOwnIndex(definition, unused, 'SLURM_ARRAY_TASK_ID', 0);
}
