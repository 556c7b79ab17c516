import { didYouMean, groupBy, inputError } from '../common';
import { meanAndDeviation } from './ranking';
import { numberIn, withDistinctNames, type ResultCell, type ResultColumn, type ResultTable } from './results';
import type { Sweep } from './sweeps';

export interface Compared {
  sweep: Pick<Sweep, 'id' | 'runs'>;
  /** The name of its cluster. */
  cluster: string;
  table: ResultTable;
}

const ROLES: ResultColumn['role'][] = ['run', 'origin', 'parameter', 'repeat', 'key', 'value', 'fact'];
const ADDED: ResultColumn[] = [
  { name: 'sweep', role: 'origin', fact: 'sweep', numeric: false },
  { name: 'cluster', role: 'origin', fact: 'cluster', numeric: false },
  { name: 'nodes', role: 'fact', fact: 'nodes', numeric: false },
];

/** Several sweeps in one table. Columns of one name and role are joined. The first sweep's settings hold. */
export function joinResults([first, ...others]: [Compared, ...Compared[]]): ResultTable {
  if (others.length === 0) return first.table;
  const parts = [first, ...others];
  const keyOf = ({ role, fact, name }: ResultColumn): string => `${role} ${fact ?? name}`;
  const same = [...groupBy([...parts.flatMap(({ table }) => table.columns), ...ADDED], keyOf).values()];
  const columns = same
    .map(([one, ...rest]) => {
      const numeric = [one, ...rest].map((column) => column.numeric);
      return { ...one, numeric: one.role === 'parameter' ? !numeric.includes(false) : numeric.includes(true) };
    })
    .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
  const rows = parts.flatMap(({ sweep, cluster, table }) => {
    const places = columns.map((column) => [...table.columns, ...ADDED].map(keyOf).indexOf(keyOf(column)));
    return table.rows.map((row) => {
      const whole = [...row, sweep.id, cluster, sweep.runs[Number(row[0])]?.nodes.join(' ') || null];
      return places.map((place) => whole[place] ?? null);
    });
  });
  const union = (list: (table: ResultTable) => string[]): string[] => [
    ...new Set(parts.flatMap(({ table }) => list(table))),
  ];
  const failed = parts.find(({ table }) => table.problem);
  return {
    ...first.table,
    columns: withDistinctNames(columns),
    rows,
    isSearch: parts.some(({ table }) => table.isSearch),
    averaged: union(({ averaged }) => averaged),
    repeated: union(({ repeated }) => repeated),
    warnings: parts.flatMap(({ sweep, table }) => table.warnings.map((warning) => `${sweep.id}: ${warning}`)),
    problem: failed?.table.problem ?? null,
  };
}

/**
 * The mean and standard deviation of each value over the completed runs that agree in these columns. Sweeps, message
 * sizes and revisions are kept apart unasked.
 */
export function groupResults(table: ResultTable, names: string[]): Pick<ResultTable, 'columns' | 'rows'> {
  const all = table.columns.map((column, index) => ({ ...column, index }));
  const known = all.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw inputError(`The results have no column "${unknown}".`, {
      hint: didYouMean(unknown, known) ?? `They have ${known.join(', ')}.`,
    });
  const placeOf = (fact: ResultColumn['fact']): number => all.findIndex((column) => column.fact === fact);
  const rows = table.rows.filter((row) => row[placeOf('state')] === 'completed');
  const hasRevisions = rows.some((row) => Number(row[placeOf('revision')]) > 1);
  const keys = all.filter(
    ({ name, role, fact }) =>
      names.includes(name) || role === 'origin' || role === 'key' || (fact === 'revision' && hasRevisions),
  );
  const values = all.filter(
    (column) => column.numeric && ['value', 'fact'].includes(column.role) && !keys.includes(column),
  );
  const nodes = all.filter((column) => column.fact === 'nodes' && !keys.includes(column));
  const figure = (name: string): ResultColumn => ({ name, role: 'value', numeric: true });
  const groups = [...groupBy(rows, (row) => JSON.stringify(keys.map(({ index }) => row[index]))).values()];
  return {
    columns: withDistinctNames([
      ...keys,
      figure('runs'),
      ...values.flatMap(({ name }) => [figure(`${name}_mean`), figure(`${name}_deviation`)]),
      ...nodes,
    ]),
    rows: groups.map((group): ResultCell[] => [
      ...keys.map(({ index }) => group[0][index] ?? null),
      new Set(group.map(([run]) => run)).size,
      ...values.flatMap(({ index }): ResultCell[] => {
        const cells = group.flatMap((row) => row[index] ?? []);
        const numbers = cells.flatMap((cell) => numberIn(cell) ?? []);
        // A mean that left out a NaN would hide that a run has diverged.
        if (numbers.length === 0 || numbers.length < cells.length) return [cells.length > 0 ? 'nan' : null, null];
        const { mean, deviation } = meanAndDeviation(numbers);
        return [mean, deviation];
      }),
      ...nodes.map(({ index }) => [...new Set(group.flatMap((row) => String(row[index] ?? '').split(' ')))].join(' ')),
    ]),
  };
}
