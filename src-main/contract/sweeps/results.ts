import type { Problem } from '../common';
import type { Objective, ResultSpec } from './definition';

export type ResultCell = string | number | null;

export interface ResultColumn {
  name: string;
  /** A `key` tells a run's rows apart, as the message size does. A `fact` is what Jobdeck knows about the run, and so is its `origin` among several sweeps. */
  role: 'run' | 'origin' | 'parameter' | 'repeat' | 'key' | 'value' | 'fact';
  /** Whether it can be put on an axis. */
  numeric: boolean;
  /** Which fact it is, since a parameter may have taken the usual name. */
  fact?: 'state' | 'runSeconds' | 'peakMemoryBytes' | 'revision' | 'commit' | 'image' | 'sweep' | 'cluster' | 'nodes';
}

/** A sweep's parameters, states and values in one table. */
export interface ResultTable {
  columns: ResultColumn[];
  rows: ResultCell[][];
  spec: ResultSpec;
  objective: Objective | null;
  /** The parameters that the objective averages over, with those that are paired with them. */
  averaged: string[];
  /** Whether its configurations were drawn, and form no grid. */
  isSearch: boolean;
  /** How many a search gives each, though it may not have added them all. Otherwise 1. */
  runsPerConfiguration: number;
  /** The values that a run printed more than once, and that were reduced or can be. */
  repeated: string[];
  warnings: string[];
  /** Why the cluster could not be read. The values are then those that were fetched before. */
  problem: Problem | null;
}

/** What a way of reading finds in the start of one run's output. */
export interface ResultPreview {
  path: string;
  /** Null if there is no such file. */
  text: string | null;
  columns: string[];
  rows: ResultCell[][];
  rowCount: number;
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** The number in a cell. Parameters are text, and count as numbers if they read as such. */
export function numberIn(cell: ResultCell | undefined): number | null {
  const number = typeof cell === 'string' && DECIMAL.test(cell) ? Number(cell) : cell;
  return typeof number === 'number' && Number.isFinite(number) ? number : null;
}

export function formatNumber(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e9)) return value.toExponential(2).replace(/\.?0+e/, 'e');
  return value.toLocaleString('en', size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
}

/** A name that is taken gets a number. */
export function withDistinctNames<Column extends { name: string }>(columns: Column[]): Column[] {
  const taken = new Set<string>();
  return columns.map((column) => {
    let { name } = column;
    for (let suffix = 2; taken.has(name); suffix += 1) name = `${column.name}_${suffix}`;
    taken.add(name);
    return { ...column, name };
  });
}

export function resultRecords({ columns, rows }: Pick<ResultTable, 'columns' | 'rows'>): Record<string, ResultCell>[] {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index] ?? null])));
}

/** A spreadsheet would run text that starts like a formula, so that gets its mark for text. */
function csvCell(cell: ResultCell): string {
  const isFormula = typeof cell === 'string' && /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(cell) && !DECIMAL.test(cell);
  const text = `${isFormula ? "'" : ''}${cell ?? ''}`;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function resultCsv({ columns, rows }: { columns: { name: string }[]; rows: ResultCell[][] }): string {
  return [columns.map(({ name }) => name), ...rows].map((row) => `${row.map(csvCell).join(',')}\n`).join('');
}

/** Whether a value of this name only counts a run's progress. */
export const isCounter = (name: string): boolean =>
  /^(global_)?(step|epoch|iter|iteration|it|round|batch|sample)s?$/i.test(name);
