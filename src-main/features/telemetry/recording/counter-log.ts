import { quote } from '../../../platform/connection/quote';
import { runForText, type Shell } from '../../../platform/connection/shell';
import type { StepCounters } from '../../../schedulers/scheduler';

const AMOUNTS = ['cpuSeconds', 'pageFaults', 'readBytes', 'writeBytes'] as const;
/** The running totals come last, so that any process can go on from a file's last row. */
const HEADER = ['time', 'cpuPercent', 'rssBytes', 'virtualBytes', ...AMOUNTS, ...AMOUNTS.map((name) => `${name}Total`)];
/** After this many intervals without a reading, the app was closed, and the time between is a gap. */
const GAP_INTERVALS = 3;

/** The rows that a reading adds to a step's file, whose last row is given. */
export function rowsAfter(lastRow: string | undefined, time: number, now: StepCounters, interval: number): string[] {
  const last = lastRow?.split(',').map(Number) ?? [];
  const span = time - (last[0] ?? NaN);
  const totals = AMOUNTS.map((name) => now[name]);
  const amounts = totals.map((total, index) => Math.max(0, total - (last.at(index - AMOUNTS.length) ?? 0)));
  const row = (percent: string, used: (number | string)[]): string =>
    [time, percent, now.rssBytes, now.virtualBytes, ...used, ...totals].join();
  if (span <= 0) return [];
  if (span <= GAP_INTERVALS * interval) return [row(((100 * (amounts[0] ?? 0)) / span).toFixed(1), amounts)];
  const opening = lastRow === undefined ? HEADER.join() : `${time - interval}${','.repeat(HEADER.length - 1)}`;
  return [opening, row('', ['', '', '', ''])];
}

/** Adds a reading to `step-STEP.csv` in the folder, unless another process has just done so. False if no step runs. */
export async function logCounters(
  shell: Shell,
  folder: string,
  interval: number,
  read: () => Promise<StepCounters[]>,
): Promise<boolean> {
  const enter = `mkdir -p ${quote(folder)} && cd ${quote(folder)} || exit`;
  const listing = `${enter}
date +%s
for file in step-*.csv; do [ ! -f "$file" ] || echo "$file $(tail -n 1 "$file")"; done`;
  const output = await runForText(shell, { label: 'Reading the last samples', script: listing });
  const time = parseInt(output, 10);
  const lastRows = new Map([...output.matchAll(/^step-(\S+)\.csv (\S+)$/gm)].map(([, step, row = '']) => [step, row]));
  if ([...lastRows.values()].some((row) => time - parseInt(row, 10) < interval / 2)) return true;
  const steps = await read();
  const appends = steps.flatMap((counters) =>
    rowsAfter(lastRows.get(counters.step), time, counters, interval).map(
      (row) => `echo ${quote(row)} >>${quote(`step-${counters.step}.csv`)}`,
    ),
  );
  if (appends.length > 0)
    await runForText(shell, { label: 'Saving the samples', script: [enter, ...appends].join('\n') });
  return steps.length > 0;
}
