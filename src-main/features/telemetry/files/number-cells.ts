import { sqlText } from './database';

/** What stands for a value that the tool did not have. */
export const MISSING = /^(|-+|\?|#?n.?a|nan|null|none|\\N|\[.*\]|not .*|unknown.*|err!?)$/i;
const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`;
const BLANKS = ' \t\u00a0\u202f';

export const trimmedSql = (cell: string): string => `trim(${cell}, ${sqlText(`${BLANKS}"'`)})`;

export const isMissingSql = (cell: string): string =>
  `regexp_matches(coalesce(${trimmedSql(cell)}, ''), ${sqlText(MISSING.source)}, 'i')`;

/**
 * SQL for the number in a text cell, or NULL. A unit in the cell counts as `units` says, by its lower case, and a bare
 * number as `scale`. `usualUnit` is tried without a pattern, which is many times faster.
 */
export function numberSql(
  cell: string,
  mark: '.' | ',',
  {
    scale = 1,
    units = {},
    usualUnit = '',
  }: { scale?: number; units?: Record<string, number>; usualUnit?: string } = {},
): string {
  const grouping = `${mark === '.' ? ',' : '.'}'’${BLANKS}`;
  const ungrouped = `regexp_replace(${trimmedSql(cell)}, ${sqlText(`[${grouping}](\\d{3})`)}, '\\1', 'g')`;
  const plain = mark === '.' ? ungrouped : `replace(replace(${ungrouped}, ',', '.'), '−', '-')`;
  const part = (group: number): string =>
    `regexp_extract(${plain}, ${sqlText(`^(${NUMBER})[${BLANKS}]*(\\D*)$`)}, ${group})`;
  const scales = Object.entries({ ...units, '': scale }).map(
    ([unit, by]) => `WHEN ${sqlText(unit)} THEN ${by}::DOUBLE`,
  );
  const general = `try_cast(${part(1)} AS DOUBLE) * CASE lower(${part(2)}) ${scales.join(' ')} END`;
  const quickText = mark === '.' ? cell : `replace(replace(${cell}, '.', '!'), ',', '.')`;
  const usualScale = units[usualUnit.toLowerCase()];
  const quick =
    usualScale === undefined
      ? `try_cast(${quickText} AS DOUBLE) * ${scale}`
      : `CASE WHEN suffix(${cell}, ${sqlText(usualUnit)}) THEN try_cast(replace(${quickText}, ${sqlText(usualUnit)}, '') AS DOUBLE) * ${usualScale} END`;
  return `coalesce(${quick}, CASE WHEN NOT suffix(${cell}, 'N/A]') THEN ${general} END)`;
}
