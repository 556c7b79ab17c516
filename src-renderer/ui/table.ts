export interface Column<Row> {
  key: string;
  label: string;
  /** The least width in pixels. */
  width: number;
  /** Its share of the room that is left over. */
  grow?: number;
  align?: 'right';
  /** What it is sorted by, never its display text. */
  value(row: Row): string | number | null;
}

export interface Sort {
  key: string;
  descending: boolean;
}

const DIGITS = /\d+/g;
/** Each number gets its length before it, as a character that sorts before letters. */
const withLength = (digits: string): string => String.fromCharCode(0x20 + Math.min(digits.length, 30)) + digits;

/**
 * A number for each value that orders them as people would: numbers first, then texts, with `run9` before `run10`.
 * A collator does that too, but takes a second for 50,000 names.
 */
function ranksOf(values: (string | number | null)[]): Float64Array {
  const ranks = new Float64Array(values.length).fill(NaN);
  const places = new Map<string, number>();
  let highest = 0;
  values.forEach((value, index) => {
    if (typeof value === 'number') highest = Math.max(highest, (ranks[index] = value));
    else if (value && !places.has(value)) places.set(value, places.size);
  });
  const keys = Array.from(places.keys(), (text) => text.toLowerCase().replace(DIGITS, withLength));
  const order = Array.from(keys.keys()).sort((a, b) => ((keys[a] ?? '') < (keys[b] ?? '') ? -1 : 1));
  const textRanks = new Float64Array(keys.length);
  order.forEach((place, rank) => (textRanks[place] = highest + 1 + rank));
  values.forEach((value, index) => {
    if (typeof value === 'string' && value) ranks[index] = textRanks[places.get(value) ?? 0] ?? 0;
  });
  return ranks;
}

/** Empty cells go last either way. Equal rows keep their order, so that a refresh does not shuffle them. */
export function sortRows<Row>(rows: readonly Row[], columns: readonly Column<Row>[], sort: Sort): Row[] {
  const column = columns.find(({ key }) => key === sort.key);
  const ranks = ranksOf(rows.map((row) => column?.value(row) ?? null)).map((rank) =>
    Number.isNaN(rank) ? Number.MAX_VALUE : sort.descending ? -rank : rank,
  );
  return Array.from(rows.keys())
    .sort((a, b) => Math.sign((ranks[a] ?? 0) - (ranks[b] ?? 0)))
    .map((index) => rows[index] as Row);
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

/** A width in pixels that fits a heading and these texts, within reason. */
export function widthFor(heading: string, texts: string[]): number {
  const longest = texts.reduce((most, text) => Math.max(most, text.length), heading.length - 1);
  return Math.min(200, Math.max(56, Math.ceil(CELL_PADDING + longest * CHARACTER_WIDTH)));
}
