import { inputError } from '../../../contract/common';
import { rangeOf } from '../../../contract/telemetry';
import { commonest, type Layout } from '../../../platform/tabular/layout';
import { findDecimalMark } from '../../../platform/tabular/numbers';
import { describeImplausible, isGpuMetric, unitsOf, type Columns } from './columns';
import type { PlainText } from './plain-text';
import type { Plan } from './reader/plan';
import { STRIDES_PER_SEGMENT } from './reader/segmenter';
import { findRounds } from './rounds';
import { namingColumns, type StreamName } from './stream-names';
import { findClock, roundedBySpreadsheet } from './time-cells';

/** With at most about this many segments, the overview of any file fits in some tens of megabytes. */
const SEGMENTS = { most: 600, leastRows: 4096 };

/** What is known of a file's samples before they are read. */
export interface Import {
  name: string;
  plan: Plan;
  /** Where its first row starts. */
  start: number;
  /** What the cells of a stream's key stand for. */
  parts: (keyof StreamName)[];
  cutRows: number;
  notes: string[];
}

function refuseRoundedMinutes(name: string, stamps: string[], rows: string[][], keys: number[]): void {
  const [stamp = ''] = stamps;
  if (!/(^|[ T])\d\d?:\d\d( [AP]M)?$/.test(stamp) || !stamps.slice(1, 17).includes(stamp)) return;
  const samples = rows.map((row, at) => [stamps[at], ...keys.map((index) => row[index])].join());
  if (new Set(samples).size < samples.length) throw roundedBySpreadsheet(name, 'times to minutes', stamp);
}

/** Learns from a file's first and last rows how to read them all. */
export function planImport(name: string, layout: Layout, columns: Columns, text: PlainText): Import {
  if (layout.rows.length === 0) throw inputError(`${name} has a header and no samples.`);
  const { time, date } = columns.keyColumns;
  const rows = [...layout.rows, ...text.lastRows];
  const numeric = [...columns.metrics.map(({ position }) => position), time ?? -1];
  const { mark, doubtful } = findDecimalMark(
    rows.flatMap((row) => numeric.map((index) => row[index] ?? '')),
    layout.delimiter,
  );
  const stamps = rows.map((row) => `${row[date ?? -1] ?? ''} ${row[time ?? -1] ?? ''}`.trim());
  const clock = time === undefined ? null : findClock(stamps, mark, name);
  const naming = namingColumns(columns);
  const [parts, keys] = [naming.map(([part]) => part), naming.map(([, index]) => index)];
  refuseRoundedMinutes(name, stamps, layout.rows, keys);

  const rowCount = (text.end - text.start) / (rows.reduce((sum, row) => sum + row.join().length + 1, 0) / rows.length);
  const first = columns.metrics[0]?.position ?? 0;
  const plan: Plan = {
    path: text.path,
    end: text.end,
    delimiter: layout.delimiter,
    mark,
    widths: { usual: commonest(layout.rows.map((row) => row.length)), most: layout.width },
    clock,
    time,
    date,
    keys,
    metrics: columns.metrics.map(({ metric, position, scale }) => {
      const [least, most] = rangeOf(metric);
      return {
        name: metric,
        position,
        mark,
        scale,
        units: unitsOf(metric),
        range: [least, Math.min(most, Number.MAX_VALUE)],
      };
    }),
    headings: [layout.header, layout.units].flatMap((names) => (names?.[first] ? names[first].toLowerCase() : [])),
    rounds: null,
    stride: Math.ceil(Math.max(SEGMENTS.leastRows, rowCount / SEGMENTS.most) / STRIDES_PER_SEGMENT),
  };
  const mayHideGpus = !parts.includes('gpu') && columns.metrics.every(({ metric }) => isGpuMetric(metric));
  const rounds = mayHideGpus ? findRounds(plan, text.start) : null;

  const notes = [...describeImplausible(columns), ...(clock?.note ? [clock.note] : [])];
  if (doubtful) notes.push(`Numbers such as ${doubtful} were read with "${mark}" as the decimal mark.`);
  if (!clock) notes.push('The file has no times, so its samples are shown one second apart.');
  if (rounds) {
    parts.push('gpu');
    notes.push(
      `No column names the GPU, but rows come in rounds of ${rounds.size}. They were read as ${rounds.size} GPUs, in that order.`,
    );
  }
  return { name, plan: { ...plan, rounds }, start: text.start, parts, cutRows: text.cutRows, notes };
}
