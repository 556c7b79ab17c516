import { DISTRIBUTIONS, fieldError, plural } from '../../../contract/common';
import { MAX_RUNS, type Parameter, type Search, type SweepDefinition } from '../../../contract/sweeps';
import { drawRuns } from '../search/sampler';
import { budgetOf, listDimension, rangeDimension, type Dimension, type Space } from '../search/space';
import { averagedNames, expand, gridOf, isRange, parameterNames, type Expansion } from './expand';

/** Null for a parameter that has a list of values. */
export function dimensionOf(name: string, parameter: Parameter): Dimension | null {
  const kind = DISTRIBUTIONS.find((one) => parameter[one]);
  if (!kind) return null;
  const other = Object.entries<unknown>(parameter).find(
    ([key, value]) => ![kind, 'raw'].includes(key) && value !== undefined,
  );
  if (other) throw fieldError(`parameters.${name}`, `has both ${kind} and ${other[0]}.`);
  return rangeDimension(name, kind, parameter[kind] ?? []);
}

export function spaceOf(definition: SweepDefinition): Space {
  const { parameters, zip, exclude, objective, repeats } = definition;
  const ranges = new Map(
    Object.entries(parameters).flatMap(([name, given]) => {
      const dimension = dimensionOf(name, given);
      return dimension ? [[name, dimension] as const] : [];
    }),
  );
  const uses = { zip: zip.flat(), exclude: exclude.flatMap(Object.keys), 'objective.over': objective?.over ?? [] };
  for (const [field, names] of Object.entries(uses)) {
    const name = names.find((one) => ranges.has(one));
    if (name) throw fieldError(field, `names "${name}", which is drawn from a range. It needs a list of values.`);
  }
  const { axes, values, rules } = gridOf(definition, new Set(ranges.keys()));
  const averaged = averagedNames(definition, objective?.over);
  const lists: Dimension[] = [];
  let variants: Space['variants'] = [{ parameters: {}, repeat: 0 }];
  const requireFew = (count: number): void => {
    if (variants.length * count > MAX_RUNS) throw fieldError('search', `would run each configuration too often.`);
  };
  for (const { names, indices } of axes) {
    const choices = indices.map((at) =>
      Object.fromEntries(names.map((name) => [name, values.get(name)?.at(at) ?? ''])),
    );
    if (!names.some((name) => averaged.includes(name))) {
      const isOrdered = names.some((name) => isRange(definition, name));
      lists.push(listDimension(choices, isOrdered));
      continue;
    }
    requireFew(choices.length);
    variants = variants.flatMap((one) => choices.map((own) => ({ ...one, parameters: { ...one.parameters, ...own } })));
  }
  requireFew(repeats);
  return {
    names: parameterNames(definition),
    dimensions: [...ranges.values(), ...lists],
    variants: variants.flatMap((one) => Array.from({ length: repeats }, (_, repeat) => ({ ...one, repeat }))),
    isExcluded: (given) => rules.some(({ matches }) => matches(given)),
  };
}

/** The line of the script that goes by the number of runs, from 1, or 0. */
export function lineOnRunCount({ script, env }: SweepDefinition): number {
  if (Object.keys(env).some((name) => name.endsWith('_TASK_COUNT'))) return 0;
  return script.split('\n').findIndex((line) => /^[^#]*_ARRAY_TASK_(COUNT|MAX)/.test(line)) + 1;
}

function firstRunsOf(definition: SweepDefinition, search: Search): Expansion {
  const space = spaceOf(definition);
  const [each, budget] = [space.variants.length, budgetOf(space, search.runs)];
  if (space.dimensions.length === 0) throw fieldError('search', 'needs a parameter to search over.');
  if (budget === 0) throw fieldError('search.runs', `must be at least ${each}, the runs of one configuration.`);
  if (search.method === 'tpe' && lineOnRunCount(definition) > 0)
    throw fieldError(
      'script',
      `goes by the number of runs in line ${lineOnRunCount(definition)}, which a search changes.`,
    );
  const wanted = search.method === 'tpe' ? Math.min(budget, search.parallel) : budget;
  const drawn = drawRuns(space, search, [], wanted);
  if (drawn.length === 0) throw fieldError('exclude', 'leaves no run.');
  const total = drawn.length < wanted ? drawn.length : budget;
  const why = total > search.runs - each ? `each configuration takes ${each}` : 'there are no more configurations';
  return {
    combinations: drawn.map((run, index) => ({ ...run, index })),
    factors: [],
    warnings: total < search.runs ? [`The search has ${plural(total, 'run')}, and not ${search.runs}: ${why}.`] : [],
    searchRuns: total,
  };
}

/** The runs that a sweep begins with: its grid, or the first that its search draws. */
export function firstRuns(definition: SweepDefinition): Expansion {
  if (definition.search) return firstRunsOf(definition, definition.search);
  const [name] = Object.entries(definition.parameters).find((entry) => dimensionOf(...entry)) ?? [];
  if (name === undefined) return expand(definition);
  throw fieldError(
    `parameters.${name}`,
    'is a range to draw from, which needs a search.',
    'For example: search: { method: random, runs: 20 }',
  );
}
