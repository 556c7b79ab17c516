import { groupBy } from '../common';
import type { Objective } from './definition';
import { numberIn, type ResultCell, type ResultTable } from './results';

/** A configuration: the runs that differ only in their repeat, or in what the objective averages over. */
export interface Ranked {
  parameters: Record<string, string>;
  /** Those that have completed with a value. */
  runs: number[];
  mean: number;
  /** The sample standard deviation; null for a single run. */
  deviation: number | null;
  /** The means of the runs' other values. Text is kept where all agree. */
  values: Record<string, ResultCell>;
  /** How many of its runs do not count, as they have failed or have not ended. */
  missing: number;
  revision: number | null;
}

/** Times `sign`, lower is better. */
export const goalOf = ({ minimize, maximize }: Objective): { name: string; sign: 1 | -1 } => ({
  name: minimize ?? maximize ?? '',
  sign: minimize === undefined ? -1 : 1,
});

export function meanAndDeviation(numbers: number[]): { mean: number; deviation: number | null } {
  // Summing leaves noise in the last digits, as in 0.30000000000000004.
  const tidy = (number: number): number => (numbers.length > 1 ? Number(number.toPrecision(15)) : number);
  const mean = tidy(numbers.reduce((sum, number) => sum + number, 0) / numbers.length);
  const squares = numbers.reduce((sum, number) => sum + (number - mean) ** 2, 0);
  return { mean, deviation: numbers.length > 1 ? tidy(Math.sqrt(squares / (numbers.length - 1))) : null };
}

function summaryOf(cells: ResultCell[]): ResultCell {
  const numbers = cells.flatMap((cell) => (typeof cell === 'number' ? cell : []));
  if (numbers.length === cells.length) return meanAndDeviation(numbers).mean;
  return cells.every((cell) => cell === cells[0]) ? (cells[0] ?? null) : null;
}

/** Each run's last row, which in a benchmark's table is the largest message, and its objective there. */
export function scoredRuns({ columns, rows }: Pick<ResultTable, 'columns' | 'rows'>, objective: Objective) {
  const [place, state] = [
    columns.findIndex(({ name }) => name === goalOf(objective).name),
    columns.findIndex(({ fact }) => fact === 'state'),
  ];
  return [...new Map(rows.map((row) => [Number(row[0]), row]))].map(([run, row]) => ({
    run,
    row,
    score: row[state] === 'completed' ? numberIn(row[place]) : null,
  }));
}

/** The configurations that have a result, the best first. Runs of different code are never averaged. */
export function rank(table: ResultTable, objective: Objective): Ranked[] {
  const { name: own, sign } = goalOf(objective);
  const columns = table.columns.map((column, index) => ({ ...column, index }));
  const parameters = columns.filter(({ role, name }) => role === 'parameter' && !table.averaged.includes(name));
  const others = columns.filter(({ role, name }) => (role === 'value' || role === 'key') && name !== own);
  const revision = columns.findIndex(({ fact }) => fact === 'revision');
  const groups = groupBy(scoredRuns(table, objective), ({ row }) =>
    JSON.stringify(parameters.map(({ index }) => row[index])),
  );
  const ranked = [...groups.values()].flatMap((all) =>
    [
      ...groupBy(
        all.filter(({ score }) => score !== null),
        ({ row }) => numberIn(row[revision]),
      ),
    ].map(([number, runs]) => ({
      parameters: Object.fromEntries(parameters.map(({ name, index }) => [name, String(runs[0].row[index] ?? '')])),
      runs: runs.map(({ run }) => run),
      ...meanAndDeviation(runs.flatMap(({ score }) => score ?? [])),
      values: Object.fromEntries(
        others.map(({ name, index }) => [name, summaryOf(runs.map(({ row }) => row[index] ?? null))]),
      ),
      missing: all.length - runs.length,
      revision: number,
    })),
  );
  return ranked.sort((a, b) => sign * (a.mean - b.mean));
}
