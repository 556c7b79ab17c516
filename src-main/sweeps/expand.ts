import { inputError } from '../contract/problem';
import { MAX_RUNS, type SweepDefinition } from '../contract/sweep-definition';
import { didYouMean, fieldError } from '../contract/validation';
import { valuesOf, type Values } from './ranges';

export interface Combination {
  index: number;
  repeat: number;
  parameters: Record<string, string>;
}

/** Parameters that vary together. */
interface Axis {
  length: number;
  names: string[];
}

function requireParameter(name: string, values: Map<string, Values>, field: string): Values {
  const found = values.get(name);
  if (found) return found;
  throw fieldError(field, `names "${name}", which is not a parameter.`, didYouMean(name, [...values.keys()]));
}

function axesOf(definition: SweepDefinition, values: Map<string, Values>): Axis[] {
  const zipped = new Map<string, Axis>();
  definition.zip.forEach((names, group) => {
    const field = `zip.${group}`;
    const lengths = names.map((name) => requireParameter(name, values, field).length);
    if (new Set(lengths).size > 1) {
      const counts = names.map((name, place) => `${name} has ${lengths[place] ?? 0}`).join(', ');
      throw fieldError(field, `pairs parameters with different numbers of values: ${counts}.`);
    }
    const axis = { length: lengths[0] ?? 0, names };
    for (const name of names) {
      if (zipped.has(name)) throw fieldError(field, `names "${name}", which is already paired.`);
      zipped.set(name, axis);
    }
  });
  return [...new Set([...values].map(([name, { length }]) => zipped.get(name) ?? { length, names: [name] }))];
}

/** `18` excludes `18.0` too. */
function isSameValue(a: string, b: string | undefined): boolean {
  return a === b || (a.trim() !== '' && b?.trim() !== '' && Number(a) === Number(b));
}

/** Every combination of the parameters, the last varying fastest, less the excluded ones, times the repeats. */
export function expand(definition: SweepDefinition): { combinations: Combination[]; warnings: string[] } {
  const values = new Map(Object.entries(definition.parameters).map(([name, given]) => [name, valuesOf(name, given)]));
  const axes = axesOf(definition, values);
  const size = axes.reduce((product, axis) => product * axis.length, 1);
  if (size * definition.repeats > MAX_RUNS) {
    const [count, limit] = [size * definition.repeats, MAX_RUNS].map((number) => number.toLocaleString('en'));
    throw inputError(`This sweep has ${count} runs, and the limit is ${limit}.`, { field: 'parameters' });
  }
  const rules = definition.exclude.map((rule, place) => {
    for (const name of Object.keys(rule)) requireParameter(name, values, `exclude.${place}.${name}`);
    return { place, conditions: Object.entries(rule), used: false };
  });

  let stride = size;
  const strides = new Map(axes.map((axis) => [axis, (stride /= axis.length)]));
  const columns = [...values].map(([name, list]) => ({
    name,
    texts: Array.from({ length: list.length }, (_, place) => list.at(place) ?? ''),
    stride: [...strides].find(([axis]) => axis.names.includes(name))?.[1] ?? 1,
  }));

  const combinations: Combination[] = [];
  for (let position = 0; position < size; position += 1) {
    const parameters: Record<string, string> = {};
    for (const column of columns) {
      parameters[column.name] = column.texts[Math.floor(position / column.stride) % column.texts.length] ?? '';
    }
    const matching = rules.filter(({ conditions }) =>
      conditions.every(([name, excluded]) => excluded.some((value) => isSameValue(value, parameters[name]))),
    );
    for (const rule of matching) rule.used = true;
    for (let repeat = 0; repeat < definition.repeats && matching.length === 0; repeat += 1) {
      combinations.push({ index: combinations.length, repeat, parameters });
    }
  }
  if (combinations.length === 0) throw fieldError('exclude', 'leaves no run.');
  const warnings = rules.filter(({ used }) => !used).map(({ place }) => `Exclusion ${place + 1} matches no run.`);
  return { combinations, warnings };
}
