import type { Run } from '$contract/sweeps';
import { describeParameters } from '../../ui/format';

const MOST_COLUMNS = 40;

export interface RunGrid {
  /** The parameter whose values head the columns; null if the runs just follow each other. */
  across: string | null;
  columns: string[];
  /** A cell holds the repeats of one combination. */
  rows: { label: string; cells: Run[][] }[];
}

/** Lays runs out by their parameters: the last that varies across, and the others down. */
export function gridOf(runs: Run[], parameterNames: string[]): RunGrid {
  const valuesOf = (name: string): string[] => [...new Set(runs.map(({ parameters }) => parameters[name] ?? ''))];
  const varying = parameterNames.filter((name) => valuesOf(name).length > 1);
  const across = varying.at(-1);
  const columns = across === undefined ? [] : valuesOf(across);
  const rows = new Map<string, Run[][]>();
  for (const run of columns.length <= MOST_COLUMNS && across ? runs : []) {
    const label = describeParameters({
      parameters: Object.fromEntries(varying.slice(0, -1).map((name) => [name, run.parameters[name] ?? ''])),
    });
    const cells = rows.get(label) ?? columns.map((): Run[] => []);
    cells[columns.indexOf(run.parameters[across ?? ''] ?? '')]?.push(run);
    rows.set(label, cells);
  }
  // The rows of a table of runs share few values, and would make a grid that is nearly empty.
  const isDense = rows.size > 0 && rows.size * columns.length <= runs.length * 3;
  if (!isDense || across === undefined) return { across: null, columns: [], rows: [{ label: '', cells: [runs] }] };
  return { across, columns, rows: [...rows].map(([label, cells]) => ({ label, cells })) };
}
