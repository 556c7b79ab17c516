import { inputError } from '../../../contract/common';
import { sqlText } from './database';
import { numberSql, trimmedSql } from './number-cells';

/** How a column spells its times. */
export interface Clock {
  /** `elapsed` counts from an unknown start, and `daily` from each midnight. */
  kind: 'epoch' | 'elapsed' | 'daily';
  /** SQL for the seconds in a text cell, or NULL. */
  sql(cell: string): string;
  /** Set if the cells are plain numbers: how many of them make a second. */
  perSecond?: number;
  note?: string;
}

const DAY_SECONDS = 86400;
/** Spreadsheets count days from 1900. */
const SPREADSHEET_EPOCH_DAYS = 25569;
const TIME_OF_DAY = String.raw`\d{1,2}:\d\d(:\d\d([.,]\d+)?)?`;
const TIME_FORMATS = ['%H:%M:%S.%n', '%H:%M:%S', '%H:%M', '%I:%M:%S.%n %p', '%I:%M:%S %p', '%I:%M %p'];
const NAMED_DATES = ['%d %b %Y', '%b %d %Y', '%d %B %Y', '%B %d %Y', '%Y %b %d'];

export const looksLikeTime = (cell: string): boolean =>
  /\d:\d\d|^1\d{9}(\d{3})*([.,]\d+)?$|^1[.,]\d+E\+?(09|12)$/i.test(cell);

export function roundedBySpreadsheet(fileName: string, what: string, cell: string) {
  return inputError(`A spreadsheet has rounded the ${what} in ${fileName}, as in "${cell}".`, {
    hint: 'Open the original file. The lost digits cannot be restored.',
  });
}

function numericClock(cells: string[], mark: '.' | ',', fileName: string): Clock {
  const [first = ''] = cells;
  const values = cells.map((cell) => Number(cell.replace(mark === '.' ? /[,'\s]/g : /[.'\s]/g, '').replace(',', '.')));
  const [value = 0] = values;
  const perSecond = [1e9, 1e6, 1e3].find((each) => value / each > 1e8) ?? 1;
  const isRounded =
    cells.every((cell) => /^\d([.,]\d{1,8})?E\+?\d+$/i.test(cell)) ||
    values.every((each) => (each / perSecond) % 1e4 === 0);
  if (value > 1e8 && isRounded && (cells.length > 2 || /E/i.test(first)))
    throw roundedBySpreadsheet(fileName, 'times', first);
  const span = Math.abs((values.at(-1) ?? 0) - value);
  if (value > 36526 && value < 73050 && !Number.isInteger(value) && span < values.length / 200) {
    const sql = (cell: string) => `round((${numberSql(cell, mark)} - ${SPREADSHEET_EPOCH_DAYS}) * ${DAY_SECONDS}, 3)`;
    return { kind: 'epoch', sql, note: `Times such as ${first} were read as a spreadsheet's days since 1900.` };
  }
  const sql = (cell: string) => `${numberSql(cell, mark, { units: { s: 1 } })} / ${perSecond}`;
  return { kind: value > 1e8 ? 'epoch' : 'elapsed', sql, perSecond };
}

/** For dates such as 01/02/2024. A log is short, so of two readings the one that spans less time is right. */
function orderOfDate(cells: string[], prefersDayFirst: boolean): { isDayFirst: boolean; isGuess: boolean } {
  const dates = cells.map((cell) => cell.split(/\D+/, 3).map(Number));
  const spanWith = (day: number, month: number): number => {
    if (dates.some((date) => (date[month] ?? 0) > 12)) return Infinity;
    const times = dates.map((date) => Date.UTC(date[2] ?? 0, (date[month] ?? 0) - 1, date[day]));
    return Math.max(...times) - Math.min(...times);
  };
  const [dayFirst, monthFirst] = [spanWith(0, 1), spanWith(1, 0)];
  if (dayFirst !== monthFirst) return { isDayFirst: dayFirst < monthFirst, isGuess: false };
  return { isDayFirst: prefersDayFirst, isGuess: dates.some(([a, b]) => a !== b) };
}

/** Learns the spelling from cells of a file's start and end. Stamps without a zone are read as UTC. */
export function findClock(given: string[], mark: '.' | ',', fileName: string): Clock {
  const cells = given.map((cell) => cell.replace(/^'/, '')).filter((cell) => /\d/.test(cell));
  const [first = '0'] = cells;
  const like = (pattern: RegExp): string[] | null =>
    pattern.test(first) ? cells.filter((cell) => pattern.test(cell)) : null;
  const numbers = like(/^-?\d[\d.,'\s]*(E\+?\d+| ?s)?$/i);
  if (numbers) return numericClock(numbers, mark, fileName);
  if (/^\d\d:\d\d[.,]\d$/.test(first)) throw roundedBySpreadsheet(fileName, 'times', first);

  const text = (cell: string): string => `regexp_replace(${trimmedSql(cell)}, '(:\\d\\d),(\\d)', '\\1.\\2')`;
  const parsed = (source: string, dates: string[], zone = ''): string => {
    const formats = dates.flatMap((date) => TIME_FORMATS.map((time) => sqlText(`${date} ${time}${zone}`.trim())));
    return `epoch(try_strptime(${source}, [${formats.join(', ')}]))`;
  };
  const spaced = (cell: string): string => `regexp_replace(${text(cell)}, '[-/,\\s\u202f]+', ' ', 'g')`;

  if (new RegExp(`^${TIME_OF_DAY}(\\s?[AP]M)?$`, 'i').test(first))
    return { kind: 'daily', sql: (cell) => parsed(`'1970 ' || ${spaced(cell)}`, ['%Y']) };
  if (/^\d{8}[ T]\d\d?:/.test(first))
    return { kind: 'epoch', sql: (cell) => parsed(`replace(${text(cell)}, 'T', ' ')`, ['%Y%m%d']) };
  if (/^\d{4}[-/.]\d\d?[-/.]\d\d?[ T_,]+\d\d?:/.test(first)) {
    const type = /:.*([-+]\d\d(:?\d\d)?|Z|UTC)$/.test(first) ? 'TIMESTAMPTZ' : 'TIMESTAMP';
    const dashed = (cell: string) => `regexp_replace(${text(cell)}, '^(\\d+)\\D(\\d+)\\D(\\d+)\\D+', '\\1-\\2-\\3 ')`;
    const cast = (source: string) => `epoch(try_cast(${source} AS ${type}))`;
    const closed = (cell: string) => `regexp_replace(${dashed(cell)}, ' ([-+]\\d)', '\\1')`;
    const sql = (cell: string) =>
      `coalesce(${cast(cell)}, ${cast(closed(cell))}, ${parsed(dashed(cell), ['%Y-%m-%d'])})`;
    return { kind: 'epoch', sql };
  }
  const dates = like(/^\d\d?[-/.]\d\d?[-/.](\d\d){1,2},? +\d\d?:/);
  if (dates) {
    const isDotted = /^\d+\./.test(first);
    const { isDayFirst, isGuess } = orderOfDate(dates, isDotted || mark === ',');
    const format = `${isDayFirst ? '%d %m' : '%m %d'} ${/^\d+\D\d+\D\d{4}/.test(first) ? '%Y' : '%y'}`;
    const sql = (cell: string) =>
      parsed(`regexp_replace(${spaced(cell)}, '^(\\d+)\\.(\\d+)\\.', '\\1 \\2 ')`, [format]);
    const note = `The date in "${first}" can be read in two ways. It was read with the ${isDayFirst ? 'day' : 'month'} first.`;
    return { kind: 'epoch', sql, ...(isGuess && !isDotted && { note }) };
  }
  // As `date` prints it. Its zone is an abbreviation, and those are not unique.
  const ofDate = String.raw`^[A-Za-z]{3} (\w+ \w+) ([\d:.]+(?: [AP]M)?) (?:([A-Z]{3,5}) )?(\d{4})$`;
  const zone = new RegExp(ofDate).exec(first.replace(/\s+/g, ' '))?.[3] ?? 'UTC';
  if (/[a-z]{3}.*\d:\d\d/i.test(first)) {
    const reordered = (cell: string) => `regexp_replace(${spaced(cell)}, ${sqlText(ofDate)}, '\\1 \\4 \\2')`;
    const bare = (cell: string) =>
      `regexp_replace(${reordered(cell)}, '^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\\w* | (GMT|UTC)$', '', 'g')`;
    const formats = /\d{4}/.test(first) ? NAMED_DATES : NAMED_DATES.map((format) => format.replace('%Y', '%y'));
    const note = `Times in ${zone} were read as if in UTC.`;
    return { kind: 'epoch', sql: (cell) => parsed(bare(cell), formats), ...(zone !== 'UTC' && { note }) };
  }
  throw inputError(`"${first}" in ${fileName} is not a time that Jobdeck can read.`, {
    hint: 'Write times as epoch seconds, or as 2025-06-13 00:27:52.',
  });
}
