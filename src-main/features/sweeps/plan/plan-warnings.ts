import { placeholdersIn, type SweepDefinition } from '../../../contract/sweeps';
import { RESOURCE_NAMES, variableOf } from '../../../contract/common';
import type { Scheduler } from '../../../schedulers/scheduler';
import { parameterNames } from './expand';
import type { Scope } from './scope';

function listWarnings({ parameters, zip }: SweepDefinition): string[] {
  return Object.entries(parameters).flatMap(([name, { values = [], raw }]) => {
    const seen = new Set<string>();
    const twice = zip.flat().includes(name) ? undefined : values.find((value) => seen.size === seen.add(value).size);
    if (twice !== undefined) return `The parameter ${name} has the value "${twice}" twice.`;
    const isUnsplit = values.length === 1 && !raw && /^[\w.+-]+(, [\w.+-]+)+$/.test(values[0] ?? '');
    return isUnsplit
      ? `The parameter ${name} has the one value "${values.join()}". For a list, put it in brackets.`
      : [];
  });
}

function sharedResultWarnings(
  { results: { file = '' }, workdir = '', script, syntax }: SweepDefinition,
  runCount: number,
): string[] {
  const isShared = (text: string): boolean =>
    placeholdersIn(text, syntax, 'text').every((name) => /^(output|err|data|files)_dir$/.test(name));
  const inSharedFolder = /^[/~${]/.test(file) || (workdir !== '' && isShared(workdir) && !/run_dir/i.test(script));
  if (runCount < 2 || ['', 'stdout', 'stderr'].includes(file) || !isShared(file) || !inSharedFolder) return [];
  return [
    `All runs would write their results to the same ${file}. Write it into {run_dir}, or put {index} in its name.`,
  ];
}

/** `scope` must have seen all the definition's texts. */
export const unusedParameters = (definition: SweepDefinition, scope: Scope): string[] =>
  parameterNames(definition).filter(
    (name) =>
      !scope.parser.used.has(name) &&
      !definition.after?.each?.includes(name) &&
      !`${definition.setup ?? ''}\n${definition.script}`.includes(variableOf(name)),
  );

/** A table often has columns that are only there to be read beside the results. */
function unusedWarnings(definition: SweepDefinition, scope: Scope): string[] {
  return unusedParameters(definition, scope).flatMap((name) => {
    const start = `The parameter ${name} is never used`;
    if (scope.parser.leftToPython.has(name))
      return `${start}: in an f-string, {${name}} is Python's. Give Python the value first, as in ${name} = {${name}}.`;
    if (!Object.hasOwn(definition.parameters, name)) return [];
    return `${start} in the script. Write {${name}} where its value should go, unless a program reads ${variableOf(name)}.`;
  });
}

/** What looks like a slip in a definition. */
export function definitionWarnings(
  definition: SweepDefinition,
  scope: Scope,
  runCount: number,
  { info, batch }: Pick<Scheduler, 'info' | 'batch'>,
): string[] {
  const foreign = definition.script.match(/^#[A-Z]{3,}(?= +-)/gm)?.find((prefix) => prefix !== batch.directivePrefix);
  const ignored = RESOURCE_NAMES.filter(
    (key) => definition.resources[key] && !info.capabilities.resources.includes(key),
  );
  const pasted = definition.script.split('\n').findIndex((line) => line.includes('\u00a0')) + 1;
  return [
    ...(foreign ? [`The ${foreign} directives in the script have no effect here.`] : []),
    ...(pasted > 0 ? [`Line ${pasted} of the script has a no-break space, which does not part words in a shell.`] : []),
    ...(ignored.length > 0 ? [`These resources have no meaning here and are ignored: ${ignored.join(', ')}.`] : []),
    ...listWarnings(definition),
    ...sharedResultWarnings(definition, runCount),
    ...unusedWarnings(definition, scope),
  ];
}
