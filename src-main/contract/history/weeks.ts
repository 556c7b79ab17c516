import { coresOf, endOf, startsOf } from './history';
import type { Job } from '../jobs';

export interface Week {
  /** Monday at midnight, in this computer's time zone. */
  start: number;
  /** How many attempts ran in it. */
  attempts: number;
  coreHours: number;
  gpuHours: number;
}

/** By the calendar, since a week in which the clocks change does not have 168 hours. */
function mondayOf(instant: number, weeksLater: number): number {
  const day = new Date(instant * 1000);
  const date = day.getDate() - ((day.getDay() + 6) % 7) + 7 * weeksLater;
  return new Date(day.getFullYear(), day.getMonth(), date).getTime() / 1000;
}

/** The hours that jobs held between two instants, for every week that those touch. */
export function weeksOf(jobs: readonly Job[], from: number, to: number): Week[] {
  const weeks: Week[] = [];
  for (let start; (start = mondayOf(from, weeks.length)) <= to;)
    weeks.push({ start, attempts: 0, coreHours: 0, gpuHours: 0 });
  for (const job of jobs) {
    for (const attempt of startsOf(job)) {
      let end = endOf(attempt);
      const start = Math.max(attempt.startedAt, from);
      // The latest week has no end, so a cluster whose clock is ahead loses nothing.
      for (let index = weeks.length - 1, week; end >= start && (week = weeks[index]); index -= 1) {
        if (week.start > end || (week.start === end && end > start)) continue;
        const hours = (end - Math.max(start, week.start)) / 3600;
        week.attempts += 1;
        week.coreHours += hours * coresOf(job);
        week.gpuHours += hours * job.gpus;
        if (week.start <= start) break;
        end = week.start;
      }
    }
  }
  return weeks;
}

/** Whole hours where there are many, and never zero for a little. */
export function formatHours(hours: number): string {
  if (hours > 0 && hours < 0.01) return '<0.01';
  return hours.toLocaleString('en', { maximumFractionDigits: hours < 1 ? 2 : hours < 100 ? 1 : 0 });
}
