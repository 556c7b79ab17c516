import { jobNameIn } from '../../../schedulers/registry';
import { posix } from 'node:path';
import { BUILT_IN_NAMES, inputError, joinWords } from '../../../contract/common';
import { languageOf, placeholdersIn, splitAtBraces, sweepDefinitionSchema } from '../../../contract/sweeps';
import type { BatchScript, SweepDefinition } from '../../../contract/sweeps';
import type { BatchDialect } from '../../../schedulers/dialect';

/** Doubled braces and format specs are for `str.format`, unless the script has f-strings of its own. */
const PYTHON_SIGNS = /\$\{\{|\{\{[^{}\n]*\}\}|(?<!\$)\{[A-Za-z_]\w*(!s|:[<>^+0-9.,]*[dfegs])\}/;
/** No shell takes `${{`, and no scheduler a placeholder in a directive. */
const TEMPLATE_SIGNS = /\$\{\{|^#[A-Z]{3,} +-[^#\n]*(?<!\$)\{[A-Za-z_]\w*(:[^{}\n]*)?\}/m;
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

const innerTemplate = (text: string, fileName: string): string | null =>
  fileName.endsWith('.py') && !/^#!.*\n(#.*\n|\n)*#[A-Z]{3,} +-/.test(text) ? templateIn(text) : null;

/** Whether a text could not run as it is. */
export const isTemplate = (text: string, fileName: string): boolean =>
  !text.startsWith('#!') || TEMPLATE_SIGNS.test(text) || innerTemplate(text, fileName) !== null;

const isBuiltIn = (word: string): boolean => BUILT_IN_NAMES.some((name) => name === word);

export const nameFor = (name: string): string => name.replace(/\s+/g, ' ').slice(0, 100).trim() || 'sweep';
const withoutEnding = (fileName: string): string => fileName.replace(/\.\w+$/, '');

export function batchScriptOf(text: string, fileName: string, origin: Partial<BatchScript>): SweepDefinition {
  if (text.includes('\0')) throw inputError(`${fileName} is not a text file.`);
  if (text.trim() === '') throw inputError(`${fileName} is empty.`);
  return sweepDefinitionSchema.parse({
    name: nameFor(jobNameIn(text) ?? withoutEnding(fileName)),
    script: text,
    batch: { fileName, ...origin },
  });
}

function sweepFrom(
  script: string,
  name: string,
  syntax: SweepDefinition['syntax'],
  names: string[],
  dialect: BatchDialect,
): SweepDefinition {
  const { tasks, name: ownName, ...parts } = dialect.parseBatchScript(script);
  const parameters = { ...Object.fromEntries(names.map((word) => [word, []])), ...(tasks && { task: tasks }) };
  return sweepDefinitionSchema.parse({ ...parts, name: nameFor(ownName ?? name), syntax, parameters });
}

/** Fills a definition from a template. Its placeholders become parameters that have no values yet. */
export function definitionFromScript(text: string, fileName: string, dialect: BatchDialect): SweepDefinition {
  const inner = innerTemplate(text, fileName);
  const script = inner ?? text;
  const syntax =
    inner !== null || text.includes('${{') || (PYTHON_SIGNS.test(text) && !/\bf["']/.test(text)) ? 'python' : 'shell';
  const names = placeholdersIn(script, syntax).filter((word) => !isBuiltIn(word));
  return sweepFrom(script, withoutEnding(fileName), syntax, names, dialect);
}

/** Escapes what a sweep would take for one of its own names. */
function withBracesKept(script: string): string {
  const parts = splitAtBraces(script, 'shell', languageOf(script)).map((part) => {
    if (typeof part === 'string') return part;
    return isBuiltIn(part.name) && part.within !== 'f-string' ? part.text.replace(/[{}]/g, '$&$&') : part.text;
  });
  return parts.join('');
}

/** A batch script runs as it is, so its braces are its own. Its options become directives, and its arguments are set. */
export function convertToSweep({ batch, ...given }: SweepDefinition, dialect: BatchDialect): SweepDefinition {
  if (!batch) return given;
  const [first = '', ...lines] = given.script.split('\n');
  const headerEnd = lines.findIndex((line) => /^\s*[^\s#]/.test(line));
  if (batch.args.length > 0 && !/sh\b/.test(first))
    throw inputError('Only a shell script can keep its arguments in a sweep.', { hint: 'Write them into the script.' });
  const added = [
    ...dialect.asDirectives(batch.options),
    ...(batch.args.length > 0 ? [`set -- ${joinWords(batch.args)}`] : []),
  ];
  lines.splice(headerEnd < 0 ? lines.length : headerEnd, 0, ...added);
  const sweep = sweepFrom(withBracesKept([first, ...lines].join('\n')), given.name, 'shell', [], dialect);
  const from = batch.from ?? (batch.path ? posix.dirname(batch.path) : '~');
  const { task } = sweep.parameters;
  return {
    ...sweep,
    ...{ name: given.name, telemetry: given.telemetry, results: given.results, root: given.root },
    ...(task && batch.only && { parameters: { task: { values: batch.only } } }),
    resources: { ...sweep.resources, ...given.resources },
    workdir: /^[/~$]/.test(sweep.workdir ?? '') ? sweep.workdir : posix.join(from, sweep.workdir ?? '.'),
  };
}
