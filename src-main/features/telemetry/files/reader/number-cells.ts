/** What stands for a value that the tool did not have. */
export const MISSING = /^(|-+|\?|#?n.?a|nan|null|none|\\N|\[.*\]|not .*|unknown.*|err!?)$/i;
const WITH_UNIT = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\D*)$/i;
const THOUSANDS = { '.': /(?<=\d)[,'’\s](?=\d{3}(?!\d))/g, ',': /(?<=\d)[.'’\s](?=\d{3}(?!\d))/g };

/** How a column spells its numbers. */
export interface NumberFormat {
  mark: '.' | ',';
  /** What a number without a unit is worth. */
  scale: number;
  /** What each unit is worth, by its lower case. */
  units: Record<string, number>;
}

/** Without blanks and quotes around it, and without the NULs of a crash, the Ctrl-Z of DOS and a BOM. */
export const trimCell = (cell: string): string =>
  // eslint-disable-next-line no-control-regex
  cell.replace(/[\0\x1a]/g, '').replace(/^[\s"']+|(?<![\s"'])[\s"']+$/g, '');

/** NaN for a missing value, and undefined for a cell that cannot be read. */
export function readNumber(cell: string, { mark, scale, units }: NumberFormat): number | undefined {
  const text = trimCell(cell);
  const ungrouped = text.replace(THOUSANDS[mark], '').replace('−', '-');
  const [, digits, unit] = WITH_UNIT.exec(ungrouped.replace(mark, '.')) ?? [];
  if (digits === undefined) return MISSING.test(text) ? NaN : /^[-+]?inf(inity)?$/i.test(text) ? Infinity : undefined;
  const worth = unit ? units[unit.toLowerCase()] : scale;
  return typeof worth === 'number' ? Number(digits) * worth : undefined;
}
