import type { Shell } from '../../platform/connection/shell';
import { failure, plural, toProblem } from '../../contract/common';

export const DAY = 86400;
/** What slurmdbd answers beyond its MaxQueryTimeRange, which users cannot read. */
const TOO_WIDE = /Too wide of a date range/i;
/** The limits that are tried in turn, less a minute since sacct reads the clock once for each end. */
const WIDTHS = [90 * DAY, 30 * DAY, 14 * DAY, 7 * DAY, 3 * DAY, DAY, 6 * 3600, 3600].map((limit) => limit - 60);
const MOST_WINDOWS = 125;

/** The width to keep to, for each site that has refused a wider one. */
const widths = new WeakMap<Shell, number>();

function tooManyWindows(width: number): Error {
  const words = (seconds: number): string =>
    seconds < DAY / 2 ? plural(Math.round(seconds / 3600), 'hour') : plural(Math.round(seconds / DAY), 'day');
  return failure(
    `This site gives only about ${words(width)} of history at a time, so this would take too many queries.`,
    {
      hint: `Ask for less than ${words(width * (MOST_WINDOWS - 1))} at once.`,
    },
  );
}

/** Reads from `since` to `until` seconds ago, at once where the site allows it. Null if `read` gives that. */
export async function readInWindows(
  shell: Shell,
  since: number,
  until: number,
  read: (since: number, until: number) => Promise<string | null>,
): Promise<string | null> {
  let output = '';
  // Newest first: as the clock moves on, the windows then overlap rather than leave gaps.
  for (let reached = until; reached < since;) {
    const width = Math.min(widths.get(shell) ?? Infinity, since - reached);
    if ((since - reached) / width > MOST_WINDOWS) throw tooManyWindows(width);
    try {
      const part = await read(reached + width, reached);
      if (part === null) return null;
      output += part;
      reached += width;
    } catch (error) {
      const narrower = WIDTHS.find((candidate) => candidate < width);
      if (narrower === undefined || !TOO_WIDE.test(toProblem(error).message)) throw error;
      widths.set(shell, narrower);
    }
  }
  return output;
}
