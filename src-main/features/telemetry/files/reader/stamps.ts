import { trimCell } from './number-cells';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const STAMP =
  /^(.*?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([AP])M\b)?\s*(?:(?:GMT|UTC)?([-+])(\d\d):?(\d\d)?)?(.*)$/i;

/** The year, month and day as they are written, or none. */
function dateIn(text: string, isDayFirst: boolean): number[] {
  const numbers = /^\d{8}\D*$/.test(text) ? [text.slice(0, 4), text.slice(4, 6), text.slice(6, 8)] : text.match(/\d+/g);
  const [first = '', second = '', third = ''] = numbers ?? [];
  const words = text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const month = words.map((word) => MONTHS.indexOf(word.slice(0, 3)) + 1).find(Boolean);
  if (numbers?.length !== (month ? 2 : 3)) return [];
  if (month) return (first.length === 4 ? [first, month, second] : [second, month, first]).map(Number);
  if (first.length === 4) return [first, second, third].map(Number);
  return (isDayFirst ? [third, second, first] : [third, first, second]).map(Number);
}

/**
 * The epoch seconds of a date with a time, or with `hasDate` false the seconds since midnight. A zone counts only as an
 * offset, since abbreviations are not unique. `isDayFirst` is for dates such as 01/02/2025.
 */
export function readStamp(cell: string, hasDate: boolean, isDayFirst: boolean): number | undefined {
  const found = STAMP.exec(trimCell(cell));
  if (!found) return undefined;
  const [, before = '', hours, minutes, seconds = '0', half, sign, zoneHours = 0, zoneMinutes = 0, after = ''] = found;
  const [hour, minute, second] = [Number(hours), Number(minutes), Number(seconds.replace(',', '.'))];
  if (hour > (half ? 12 : 23) || minute > 59 || second >= 61 || /^[\d.,:]/.test(after)) return undefined;
  const offset = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === '-' ? -60 : 60);
  const time = (half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour) * 3600 + minute * 60 - offset;
  if (!hasDate) return /\d/.test(before + after) ? undefined : time + second;
  const [year = NaN, month = NaN, day = NaN] = dateIn(`${before} ${after}`, isDayFirst);
  const date = new Date(Date.UTC(year < 69 ? year + 2000 : year, month - 1, day));
  const isReal = date.getUTCMonth() === month - 1 && date.getUTCDate() === day && (year < 100 || year >= 1970);
  return isReal && year < 3000 ? date.getTime() / 1000 + time + second : undefined;
}
