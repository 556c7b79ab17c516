// SQL for what a text cell holds, or NULL.
import { DAY_SECONDS, SPREADSHEET_EPOCH_DAYS, type Clock } from '../files/reader/clock';
import { sqlText } from './database';

const BLANKS = ' \t\u00a0\u202f';

export const trimmedSql = (cell: string): string => `trim(${cell}, ${sqlText(`${BLANKS}"'`)})`;

export function numberSql(cell: string, mark: '.' | ','): string {
  const grouping = `${mark === '.' ? ',' : '.'}'’${BLANKS}`;
  const ungrouped = `regexp_replace(${trimmedSql(cell)}, ${sqlText(`[${grouping}](\\d{3})`)}, '\\1', 'g')`;
  // The first cast needs no pattern, which is many times faster.
  const [usual, general] =
    mark === '.'
      ? [cell, ungrouped]
      : [`replace(replace(${cell}, '.', '!'), ',', '.')`, `replace(replace(${ungrouped}, ',', '.'), '−', '-')`];
  return `coalesce(try_cast(${usual} AS DOUBLE), try_cast(${general} AS DOUBLE))`;
}

export function secondsSql(cell: string, mark: '.' | ',', clock: Clock): string {
  if (clock.isSpreadsheetDays)
    return `round((${numberSql(cell, mark)} - ${SPREADSHEET_EPOCH_DAYS}) * ${DAY_SECONDS}, 3)`;
  if (clock.perSecond) return `${numberSql(cell, mark)} / ${clock.perSecond}`;
  return `CASE WHEN regexp_full_match(${cell}, '\\d{4}-\\d\\d-\\d\\d[T ][\\d:.]+') THEN epoch(try_cast(${cell} AS TIMESTAMP))
    ELSE read_stamp(${cell}, ${clock.isDayFirst ?? false}) END`;
}
