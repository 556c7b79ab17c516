import { didYouMean, fieldError, groupBy, inputError, variableOf } from '../../../contract/common';
import { MAX_RUNS, numberIn, type SweepDefinition } from '../../../contract/sweeps';
import { DECIMAL_COMMA } from '../../../platform/tabular/numbers';
import { valuesOf, type Values } from './ranges';

export interface Combination {
  index: number;
  repeat: number;
  parameters: Record<string, string>;
  /** Resources that it has in place of the definition's. */
  overrides?: Record<string, string>;
  /** How often it went again by itself. */
  retries?: number | undefined;
}

export interface Expansion {
  combinations: Combination[];
  /** The numbers that multiply to the count of runs, before exclusions. */
  factors: number[];
  warnings: string[];
  /** For a search: how many runs it will have in all. */
  searchRuns?: number;
}

/** Parameters that vary together. */
interface Axis {
  length: number;
  names: string[];
}

export const tableColumns = ({ table }: SweepDefinition): string[] => Object.keys(table[0] ?? {});

export function parameterNames(definition: SweepDefinition): string[] {
  return [...tableColumns(definition), ...Object.keys(definition.parameters)];
}

/** These parameters, and those that vary together with one of them. */
export function averagedNames(definition: SweepDefinition, over: string[] = []): string[] {
  const groups = [tableColumns(definition), ...definition.zip];
  return [...new Set([...over, ...groups.filter((names) => names.some((name) => over.includes(name))).flat()])];
}

function tableValues(definition: SweepDefinition): [string, Values][] {
  const columns = tableColumns(definition);
  definition.table.forEach((row, index) => {
    if (Object.keys(row).length === columns.length && columns.every((name) => Object.hasOwn(row, name))) return;
    throw fieldError(`table.${index}`, `must have the same names as the first row: ${columns.join(', ')}.`);
  });
  return columns.map((name) => {
    if (Object.hasOwn(definition.parameters, name))
      throw fieldError(`parameters.${name}`, 'is also a column of the table.');
    return [name, definition.table.map((row) => row[name] ?? '')];
  });
}

function tableWarnings({ table }: SweepDefinition): string[] {
  for (const [index, row] of table.entries()) {
    const [name, text] = Object.entries(row).find(([, cell]) => DECIMAL_COMMA.test(cell)) ?? [];
    if (text)
      return [`Row ${index + 1} below the table's header has "${text}" in column ${name ?? ''}. It keeps its comma.`];
  }
  // A blank, or a row of units, has no number where the others have one.
  return Object.keys(table[0] ?? {}).flatMap((name) => {
    const odd = table.flatMap((row, index) => (numberIn(row[name]) === null ? index : []));
    const [index = 0, text = ''] = [odd[0], table[odd[0] ?? 0]?.[name]];
    if (odd.length === 0 || odd.length * 2 >= table.length || (text !== '' && (index > 0 || odd.length > 1))) return [];
    return `Row ${index + 1} below the table's header has ${text ? `"${text}"` : 'nothing'} in column ${name}, where the others have numbers.`;
  });
}

function requireParameter(name: string, values: Map<string, Values>, field: string): Values {
  const found = values.get(name);
  if (found) return found;
  throw fieldError(field, `names "${name}", which is not a parameter.`, didYouMean(name, [...values.keys()]));
}

function axesOf(definition: SweepDefinition, values: Map<string, Values>): Axis[] {
  const rows = { length: definition.table.length, names: tableColumns(definition) };
  const zipped = new Map<string, Axis>(rows.names.map((name) => [name, rows]));
  definition.zip.forEach((names, group) => {
    const field = `zip.${group}`;
    const lengths = names.map((name) => requireParameter(name, values, field).length);
    if (new Set(lengths).size > 1) {
      const counts = names.map((name, index) => `${name} has ${lengths[index] ?? 0}`).join(', ');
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

/** `3.10` may be a version and `007` a name, so neither is a plain number. */
const isPlainNumber = (text: string): boolean => !/\.\d*[1-9]0+$|^0\d|^\d{16}/.test(text);

/** The values that an exclusion names. One that the parameter has in no such spelling stands for an equal number. */
function valuesNamed(given: string[], values: Values, areCounted: boolean): Set<string> {
  const all = Array.from({ length: values.length }, (_, index) => values.at(index) ?? '');
  const isEqual = (a: string, b: string): boolean =>
    numberIn(a) !== null && numberIn(a) === numberIn(b) && (areCounted || (isPlainNumber(a) && isPlainNumber(b)));
  return new Set(given.flatMap((text) => (all.includes(text) ? text : all.filter((value) => isEqual(text, value)))));
}

export const isRange = ({ parameters }: SweepDefinition, name: string): boolean => parameters[name]?.from !== undefined;

function requireOwnVariables(names: string[]): void {
  for (const [first, second] of groupBy(names, variableOf).values()) {
    if (second !== undefined)
      throw fieldError(`parameters.${second}`, `would be the variable ${variableOf(first)}, as ${first} is.`);
  }
}

/** The indices on an axis that are not ticked off. A value takes those that it is paired with along. */
function indicesOn(axis: Axis, definition: SweepDefinition, values: Map<string, Values>): number[] {
  let indices = Array.from({ length: axis.length }, (_, index) => index);
  for (const name of axis.names) {
    const skip = definition.parameters[name]?.skip;
    if (skip) indices = indices.filter((index) => !skip.includes(values.get(name)?.at(index) ?? ''));
    if (indices.length === 0) throw fieldError(`parameters.${name}`, 'has every value ticked off.');
  }
  return indices;
}

function requireFewEnough(factors: number[]): void {
  const count = factors.reduce((product, factor) => product * factor, 1);
  if (count <= MAX_RUNS) return;
  const [spelled, limit] = [count, MAX_RUNS].map((number) => number.toLocaleString('en'));
  throw inputError(`This sweep has ${spelled} runs, and the limit is ${limit}.`, { field: 'parameters' });
}

/** The lists of values, the axes that they lie on, and the exclusions. `drawn` names the parameters that have no list. */
export function gridOf(definition: SweepDefinition, drawn: ReadonlySet<string> = new Set()) {
  const listed = Object.entries(definition.parameters).filter(([name]) => !drawn.has(name));
  const values = new Map([
    ...tableValues(definition),
    ...listed.map(([name, given]) => [name, valuesOf(name, given)] as const),
  ]);
  const wholeAxes = axesOf(definition, values);
  const long = wholeAxes.find(({ length }) => length > MAX_RUNS * 2);
  if (long && definition.search)
    throw fieldError(`parameters.${long.names[0] ?? ''}`, 'has too many values for a list.', 'Use uniform or integer.');
  if (long) requireFewEnough([...wholeAxes.map(({ length }) => length), definition.repeats]);
  const axes = wholeAxes.map((axis) => ({ names: axis.names, indices: indicesOn(axis, definition, values) }));
  const rules = definition.exclude.map((rule, index) => {
    const conditions = Object.entries(rule).map(([name, given]) => {
      const own = requireParameter(name, values, `exclude.${index}.${name}`);
      return { name, excluded: valuesNamed(given, own, isRange(definition, name)) };
    });
    const matches = (parameters: Record<string, string>): boolean =>
      conditions.every(({ name, excluded }) => excluded.has(parameters[name] ?? ''));
    return { number: index + 1, matches, used: false };
  });
  requireOwnVariables(parameterNames(definition));
  for (const name of definition.objective?.over ?? []) requireParameter(name, values, 'objective.over');
  return { values, axes, rules };
}

/** Every combination of the table's rows and the parameters, the last varying fastest, less the excluded ones, times the repeats. */
export function expand(definition: SweepDefinition): Expansion {
  const { repeats } = definition;
  const { values, axes, rules } = gridOf(definition);
  const lengths = axes.map(({ indices }) => indices.length);
  requireFewEnough([...lengths, repeats]);

  const sizeFrom = (first: number): number => lengths.slice(first).reduce((product, length) => product * length, 1);
  const columns = [...values].map(([name, list]) => {
    const axis = axes.findIndex(({ names }) => names.includes(name));
    return { name, texts: axes[axis]?.indices.map((index) => list.at(index) ?? '') ?? [], stride: sizeFrom(axis + 1) };
  });
  const combinations: Combination[] = [];
  for (let position = 0, size = sizeFrom(0); position < size; position += 1) {
    const parameters: Record<string, string> = {};
    for (const column of columns) {
      parameters[column.name] = column.texts[Math.floor(position / column.stride) % column.texts.length] ?? '';
    }
    const matching = rules.filter(({ matches }) => matches(parameters));
    for (const rule of matching) rule.used = true;
    for (let repeat = 0; repeat < repeats && matching.length === 0; repeat += 1) {
      combinations.push({ index: combinations.length, repeat, parameters });
    }
  }
  if (combinations.length === 0) throw fieldError('exclude', 'leaves no run.');
  const unused = rules.filter(({ used }) => !used).map(({ number }) => `Exclusion ${number} matches no run.`);
  return {
    combinations,
    factors: [...lengths, ...(repeats > 1 ? [repeats] : [])],
    warnings: [...tableWarnings(definition), ...unused],
  };
}
