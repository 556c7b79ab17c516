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
  /** Whether one of those was pruned or has diverged, so that the mean of the others flatters it. */
  isFlattered: boolean;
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

/** A value that is named like a parameter has a number added. */
export function objectivePlace({ columns }: Pick<ResultTable, 'columns'>, objective: Objective): number {
  const { name } = goalOf(objective);
  const isTaken = columns.some((column) => column.role === 'parameter' && column.name === name);
  return columns.findIndex((column) => column.name === (isTaken ? `${name}_2` : name));
}

/** Each run's last row, which in a benchmark's table is the largest message, and its objective there. */
export function scoredRuns({ columns, rows }: Pick<ResultTable, 'columns' | 'rows'>, objective: Objective) {
  const [place, state] = [objectivePlace({ columns }, objective), columns.findIndex(({ fact }) => fact === 'state')];
  return [...new Map(rows.map((row) => [Number(row[0]), row]))].map(([run, row]) => ({
    run,
    row,
    score: row[state] === 'completed' ? numberIn(row[place]) : null,
    wentBadly: row[state] === 'pruned' || /nan$/i.test(String(row[place])),
  }));
}

/** The configurations that have a result, the best first and the flattered last. Runs of different code are never averaged. */
export function rank(table: ResultTable, objective: Objective): Ranked[] {
  const [{ sign }, own] = [goalOf(objective), objectivePlace(table, objective)];
  const columns = table.columns.map((column, index) => ({ ...column, index }));
  const parameters = columns.filter(({ role, name }) => role === 'parameter' && !table.averaged.includes(name));
  const others = columns.filter(({ role, index }) => (role === 'value' || role === 'key') && index !== own);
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
      missing: Math.max(all.length, table.runsPerConfiguration) - runs.length,
      isFlattered: all.some(({ wentBadly }) => wentBadly),
      revision: number,
    })),
  );
  return ranked.sort((a, b) => Number(a.isFlattered) - Number(b.isFlattered) || sign * (a.mean - b.mean));
}
