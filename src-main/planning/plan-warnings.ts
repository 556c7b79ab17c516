import type { SweepDefinition } from '../contract/sweep-definition';
import { RESOURCE_NAMES } from '../contract/sweep-names';
import type { Scheduler } from '../schedulers/scheduler';
import { parameterNames } from './expand';
import type { Scope } from './scope';

/** What looks like a slip in a definition. `scope` must have seen all its texts. */
export function definitionWarnings(
  definition: SweepDefinition,
  scope: Scope,
  { info, batch }: Pick<Scheduler, 'info' | 'batch'>,
): string[] {
  const foreign = definition.script.match(/^#[A-Z]{3,}(?= +-)/gm)?.find((prefix) => prefix !== batch.directivePrefix);
  const ignored = RESOURCE_NAMES.filter(
    (key) => definition.resources[key] && !info.capabilities.resources.includes(key),
  );
  const unused = parameterNames(definition).filter((name) => !scope.parser.used.has(name));
  const pasted = definition.script.split('\n').findIndex((line) => line.includes('\u00a0')) + 1;
  return [
    ...(foreign ? [`The ${foreign} directives in the script have no effect here.`] : []),
    ...(pasted > 0 ? [`Line ${pasted} of the script has a no-break space, which does not part words in a shell.`] : []),
    ...(ignored.length > 0 ? [`These resources have no meaning here and are ignored: ${ignored.join(', ')}.`] : []),
    ...unused.map((name) => `The parameter ${name} is never used. Write {${name}} where its value should go.`),
  ];
}
