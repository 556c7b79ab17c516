import { orderOfRanks, rankNumbers, rankTexts } from './ordering';

export interface Column<Row> {
  key: string;
  label: string;
  /** Its width in pixels, before it grows or shrinks. */
  width: number;
  /** What it may shrink to before the table scrolls sideways. */
  least?: number;
  /** Its share of the space that is left over. */
  grow?: number;
  /** What its cell says, by which it is measured. One that grows is otherwise measured by its value. */
  cellText?(row: Row): string;
  /** What it always has room for, even if the table must then scroll sideways. */
  uncutText?(row: Row): string;
  align?: 'right';
  /** What it is sorted by, never its display text. */
  value(row: Row): string | number | null;
}

export interface Sort {
  key: string;
  descending: boolean;
}

/** Numbers go before texts, and empty cells last either way. Equal rows keep their order, so that a refresh does not shuffle them. */
export function sortRows<Row>(rows: readonly Row[], columns: readonly Column<Row>[], sort: Sort): Row[] {
  const column = columns.find(({ key }) => key === sort.key);
  const [numbers, texts, blanks]: [Row[], Row[], Row[]] = [[], [], []];
  const [amounts, words]: [number[], string[]] = [[], []];
  for (const row of rows) {
    const value = column?.value(row) ?? '';
    (typeof value === 'number' ? numbers : value ? texts : blanks).push(row);
    if (typeof value === 'number') amounts.push(value);
    else if (value) words.push(value);
  }
  const sorted: Row[] = [];
  for (const index of orderOfRanks(rankNumbers(new Float64Array(amounts)), sort.descending))
    sorted.push(numbers[index] as Row);
  for (const index of orderOfRanks(rankTexts(words), sort.descending)) sorted.push(texts[index] as Row);
  return sorted.concat(blanks);
}

/** Whether every word of a filter occurs in the text, whatever the case. */
export function matcher(filter: string): ((text: string) => boolean) | null {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return null;
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

const CHARACTER_WIDTH = 7.2;
const CELL_PADDING = 24;

const ROWS_MEASURED = 200;

/** A width in pixels that fits a heading and these texts, within reason. */
export function widthFor(heading: string, texts: string[], most = 200): number {
  const longest = texts.reduce((length, text) => Math.max(length, text.length), heading.length - 1);
  return Math.min(most, Math.max(56, Math.ceil(CELL_PADDING + longest * CHARACTER_WIDTH)));
}

function neededWidth<Row>(column: Column<Row>, rows: readonly Row[]): number {
  if (column.cellText)
    return widthFor(
      `${column.label} `,
      rows.map((row) => column.cellText?.(row) ?? ''),
      Infinity,
    );
  if (!column.grow) return column.width;
  const texts = rows.map((row) => column.value(row)).filter((value) => typeof value === 'string');
  return Math.max(column.width, widthFor('', texts, Infinity));
}

/** Each column gets what its cells need before any gets more. Where that is too much, the widest give way first. */
export function columnWidths<Row>(columns: readonly Column<Row>[], rows: readonly Row[], space: number): number[] {
  const measured = rows.slice(0, ROWS_MEASURED);
  const sizes = columns.map((column) => {
    const uncutTexts = measured.flatMap((row) => column.uncutText?.(row) ?? []);
    const uncut = uncutTexts.length > 0 ? widthFor('', uncutTexts, Infinity) : 0;
    const needed = Math.max(uncut, neededWidth(column, measured));
    const least = Math.max(uncut, Math.min(needed, column.width, column.least ?? Infinity));
    return { needed, least, grow: column.grow ?? 0 };
  });
  const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
  const spare = space - sum(sizes.map(({ needed }) => needed));
  const shares = sum(sizes.map(({ grow }) => grow)) || 1;
  if (spare >= 0) return sizes.map(({ needed, grow }) => needed + Math.floor((spare * grow) / shares));
  const cutTo = (most: number): number[] => sizes.map(({ needed, least }) => Math.max(least, Math.min(needed, most)));
  let most = space;
  while (most > 0 && sum(cutTo(most)) > space) most -= 1;
  return cutTo(most);
}
