import type { Job } from '../contract/jobs';
import { inputError } from '../contract/problem';
import { sweepDefinitionSchema, type SweepDefinition } from '../contract/sweep-definition';
import { BUILT_IN_NAMES, placeholdersIn } from '../contract/sweep-names';
import { formatDuration } from '../contract/units';
import type { BatchDialect, JobScript } from '../schedulers/scheduler';

/** Doubled braces and format specs occur only in a text meant for `str.format`. */
const PYTHON_SIGNS = /\$\{\{|\{\{[^{}\n]*\}\}|(?<!\$)\{[A-Za-z_]\w*(!s|:[<>^+0-9.,]*[dfegs])\}/;
const TRIPLE_QUOTED = /(?<!\w)([rRfF]{0,2})("""|''')([^]*?)\2/g;

/** The batch script inside a Python program that fills and submits it. */
function templateIn(program: string): string | null {
  const texts = [...program.matchAll(TRIPLE_QUOTED)].map(([, prefix = '', , text = '']) => {
    const escapes: Record<string, string> = { '\n': '', n: '\n', t: '\t' };
    return /r/i.test(prefix) ? text : text.replace(/\\([\n\\'"nt])/g, (_, char: string) => escapes[char] ?? char);
  });
  const script = texts.find((text) => /^\s*#(!|[A-Z]{3,} +-)/m.test(text));
  if (script === undefined) return null;
  const indent = /^([ \t]*)#[A-Z]{3,} +-/m.exec(script)?.[1] ?? '';
  return script.replace(new RegExp(`^${indent}`, 'gm'), '').trimStart();
}

function lifted(
  script: string,
  name: string,
  syntax: SweepDefinition['syntax'],
  dialect: BatchDialect,
): SweepDefinition {
  const { tasks, name: ownName, ...parts } = dialect.lift(script);
  const builtIn: readonly string[] = BUILT_IN_NAMES;
  // awk's '{print}' looks like a placeholder, and is none.
  const names = placeholdersIn(script, syntax).filter(
    (word) => !builtIn.includes(word) && !['print', 'next', 'exit'].includes(word),
  );
  const parameters = { ...Object.fromEntries(names.map((word) => [word, []])), ...(tasks && { task: tasks }) };
  return sweepDefinitionSchema.parse({
    ...parts,
    name: (ownName ?? name).slice(0, 100).trim() || 'sweep',
    syntax,
    parameters,
  });
}

/** Fills a definition from a batch script or a template. Its placeholders become parameters that have no values yet. */
export function definitionFromScript(text: string, fileName: string, dialect: BatchDialect): SweepDefinition {
  if (text.includes('\0')) throw inputError(`${fileName} is not a text file.`);
  if (text.trim() === '') throw inputError(`${fileName} is empty.`);
  const inner = fileName.endsWith('.py') && !/^#!.*\n(#.*\n|\n)*#[A-Z]{3,} +-/.test(text) ? templateIn(text) : null;
  const syntax = inner !== null || PYTHON_SIGNS.test(text) ? 'python' : 'shell';
  return lifted(inner ?? text, fileName.replace(/\.\w+$/, ''), syntax, dialect);
}

/** What the job was really given counts over its script, since options on the command line did too. */
export function definitionFromJob(
  job: Job,
  { script, workdir, resources }: JobScript,
  dialect: BatchDialect,
): SweepDefinition {
  const definition = lifted(script, job.name, 'shell', dialect);
  const granted = {
    ...(job.partition && { partition: job.partition }),
    ...(job.timeLimitSeconds && { time: formatDuration(job.timeLimitSeconds) }),
  };
  const { task } = definition.parameters;
  return {
    ...definition,
    parameters: task?.values?.length ? { task } : {},
    resources: { ...definition.resources, ...granted, ...resources },
    ...(workdir && { workdir }),
  };
}
