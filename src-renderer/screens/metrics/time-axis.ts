import { formatDuration } from '$contract/common';
import type { Span } from './lines';

/** A file's stamps have no zone, so they are shown as they were written. */
export interface Clock {
  origin: number;
  isUtc: boolean;
}

const STEPS = [
  0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200,
];
const DAY = 86400;
const NARROWEST_SECONDS = 0.05;

/** `2026-12-25 13:05:07.250` */
export function stampAt({ origin, isUtc }: Clock, seconds: number): string {
  const date = new Date(Math.round((origin + seconds) * 1000));
  const shifted = new Date(date.getTime() - (isUtc ? 0 : date.getTimezoneOffset() * 60_000));
  return shifted.toISOString().replace('T', ' ').slice(0, -1);
}

/** As exact as a difference of `step` needs. */
export function timeLabel(seconds: number, step: number, clock: Clock | null): string {
  const digits = step < 0.1 ? 2 : step < 1 ? 1 : 0;
  if (clock) {
    const stamp = stampAt(clock, seconds);
    if (step >= DAY) return stamp.slice(5, 10);
    return step >= 60 ? stamp.slice(step >= 21600 ? 5 : 11, 16) : stamp.slice(11, digits > 0 ? 20 + digits : 19);
  }
  const rounded = Number(seconds.toFixed(digits));
  return formatDuration(rounded) + (rounded % 1).toFixed(digits).slice(1);
}

/** At most `most` ticks, on round times of the clock or of the time elapsed. */
export function ticksIn({ from, to }: Span, most: number, clock: Clock | null): { value: number; label: string }[] {
  const wanted = (to - from) / Math.max(1, most);
  const step = STEPS.find((candidate) => candidate >= wanted) ?? Math.ceil(wanted / DAY) * DAY;
  const shift = clock ? Date.parse(`${stampAt(clock, 0).replace(' ', 'T')}Z`) / 1000 : 0;
  const [first, last] = [Math.ceil((from + shift) / step), Math.floor((to + shift) / step)];
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => {
    const value = (first + index) * step - shift;
    return { value, label: timeLabel(value, step, clock) };
  });
}

/** Keeps a span within the recording. Null stands for all of it. */
export function within({ from, to }: Span, duration: number): Span | null {
  const width = Math.max(NARROWEST_SECONDS, to - from);
  const start = Math.max(0, Math.min(from, duration - width));
  return width >= duration ? null : { from: start, to: start + width };
}

/** The span at `factor` times its width, with the time `around` staying where it is. */
export function scaled({ from, to }: Span, factor: number, around = (from + to) / 2): Span {
  return { from: around - (around - from) * factor, to: around + (to - around) * factor };
}
