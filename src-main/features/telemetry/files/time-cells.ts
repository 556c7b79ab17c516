import { inputError } from '../../../contract/common';
import type { Clock } from './reader/clock';
import { readStamp } from './reader/stamps';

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
    const note = `Times such as ${first} were read as a spreadsheet's days since 1900.`;
    return { kind: 'epoch', perSecond, isSpreadsheetDays: true, note };
  }
  return { kind: value > 1e8 ? 'epoch' : 'elapsed', perSecond };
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

  if (readStamp(first, false, false) !== undefined) return { kind: 'daily' };
  const dates = like(/^\d\d?[-/.]\d\d?[-/.](\d\d){1,2},? +\d\d?:/);
  if (dates) {
    const isDotted = /^\d+\./.test(first);
    const { isDayFirst, isGuess } = orderOfDate(dates, isDotted || mark === ',');
    const note = `The date in "${first}" can be read in two ways. It was read with the ${isDayFirst ? 'day' : 'month'} first.`;
    return { kind: 'epoch', isDayFirst, ...(isGuess && !isDotted && { note }) };
  }
  if (cells.some((cell) => readStamp(cell, true, false) !== undefined)) {
    const zone = /:\d\d\S* (?:[AP]M )?(?!UTC|GMT)([A-Z]{3,5})\b/.exec(first)?.[1];
    return { kind: 'epoch', ...(zone && { note: `Times in ${zone} were read as if in UTC.` }) };
  }
  throw inputError(`"${first}" in ${fileName} is not a time that Jobdeck can read.`, {
    hint: 'Write times as epoch seconds, or as 2025-06-13 00:27:52.',
  });
}
