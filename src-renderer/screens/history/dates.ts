const formatter = (options: Intl.DateTimeFormatOptions): ((seconds: number) => string) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (seconds) => format.format(seconds * 1000);
};

const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const DAY = { month: 'short', day: 'numeric' } as const;

export const formatDay = formatter(DAY);
/** Without the year, which a span of one at most leaves in no doubt. */
export const formatMoment = formatter({ ...DAY, ...CLOCK });
const formatMonth = formatter({ month: 'short' });
const formatYear = formatter({ year: 'numeric' });
const formatMinute = formatter(CLOCK);
const formatSecond = formatter({ ...CLOCK, second: '2-digit' });

const SECONDS_PER_DAY = 86400;
const STEPS = [1, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200];
const DAY_STEPS = [1, 2, 7, 14];

/** At most about `most` round moments between two instants, by this computer's calendar. */
export function ticksBetween(from: number, to: number, most: number): { at: number; label: string }[] {
  const least = (to - from) / most;
  const seconds = STEPS.find((step) => step >= least);
  const days = DAY_STEPS.find((step) => step * SECONDS_PER_DAY >= least);
  const first = new Date(from * 1000);
  const [year, month, day] = [first.getFullYear(), first.getMonth(), first.getDate()];
  const dateAt = (step: number): Date => {
    if (seconds) return new Date(year, month, day, 0, 0, step * seconds);
    if (days) return new Date(year, month, day + step * days - (days >= 7 ? (first.getDay() + 6) % 7 : 0));
    return new Date(year, month + step * Math.ceil(least / (31 * SECONDS_PER_DAY)), 1);
  };
  const labelOf = (date: Date, at: number): string => {
    if (!days) return date.getMonth() === 0 ? formatYear(at) : formatMonth(at);
    if (!seconds || date.getHours() + date.getMinutes() + date.getSeconds() === 0) return formatDay(at);
    return seconds < 60 ? formatSecond(at) : formatMinute(at);
  };
  const ticks = [];
  const sinceMidnight = first.getHours() * 3600 + first.getMinutes() * 60;
  for (let step = seconds ? Math.floor(sinceMidnight / seconds) : 0; ; step += 1) {
    const date = dateAt(step);
    const at = date.getTime() / 1000;
    if (at > to) return ticks;
    if (at >= from) ticks.push({ at, label: labelOf(date, at) });
  }
}
