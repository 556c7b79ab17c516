import { numberIn, type ResultCell } from '../../../../contract/sweeps';

export const MAX_COLUMNS = 200;

export type Row = Map<string, ResultCell>;

/** Turns a run's output into rows, a piece at a time. Each piece is whole lines. */
export interface Format {
  /** In a `table`, the rows stand side by side. In a `series`, each is a later word on the same values. */
  readonly kind: 'table' | 'series';
  /** The columns that tell a table's rows apart. */
  readonly keys: readonly string[];
  /** With `isLast`, the output has ended. */
  read(text: string, isLast?: boolean): Row[];
  /** The next piece does not follow on the last. */
  forgetUnread?(): void;
}

/** A number where the text is one. `nan` and `inf` stay text, since JSON has no number for them. */
export function cellOf(text: string): ResultCell {
  const number = numberIn(text);
  // An id such as 007, or one too long for a double, keeps its spelling.
  return number === null || /^0\d+$|^\d{16,}$/.test(text) ? text || null : number;
}

/** The fields of a line, if there are as many as `columns` and all are numbers. */
export function numbersUnder(columns: string[], fields: string[]): [string, number][] | null {
  const numbers = fields.flatMap((field) => numberIn(field) ?? []);
  const fits = numbers.length === fields.length && fields.length === columns.length;
  return fits ? numbers.map((number, index) => [columns[index] ?? '', number]) : null;
}
