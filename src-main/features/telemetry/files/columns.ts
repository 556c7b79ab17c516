import { inputError } from '../../../contract/common';
import { isInRange, METRIC_NAMES, METRICS, type MetricName } from '../../../contract/telemetry';
import { bareName } from '../../../platform/tabular/header';
import { MISSING } from './reader/number-cells';

const [KIB, MIB, GIB] = [2 ** 10, 2 ** 20, 2 ** 30];

/** What each unit is worth in a metric's own. These tools all mean powers of two by MB and GB. */
const UNITS: Record<string, Record<string, number>> = {
  percent: { '%': 1, pct: 1, percent: 1 },
  bytes: { b: 1, bytes: 1, kb: KIB, kib: KIB, mb: MIB, mib: MIB, gb: GIB, gib: GIB },
  W: { w: 1, watts: 1, watt: 1, mw: 1e-3, uw: 1e-6, kw: 1e3 },
  '°C': { c: 1, '°c': 1, '\ufffdc': 1, celsius: 1 },
  s: { s: 1, ms: 1e-3 },
  MHz: { mhz: 1, khz: 1e-3, ghz: 1e3 },
};
export const unitsOf = (metric: MetricName): Record<string, number> => UNITS[METRICS[metric].unit] ?? {};

/** Names without case, punctuation or unit, the best first; and what a bare number is worth. */
const METRIC_COLUMNS: Record<MetricName, [names: string, scale?: number]> = {
  cpuPercent: ['cpuutilization cpuutilisation cpuutil cpuusage cpu'],
  rssBytes: ['rss', KIB],
  virtualBytes: ['vmsize vsz', KIB],
  cpuSeconds: ['cputime'],
  cpuFrequency: ['cpufreq'],
  pageFaults: ['pages'],
  readBytes: ['read', MIB],
  writeBytes: ['write', MIB],
  gpuPercent: [
    'utilizationgpu gpuutilization gpuutilisation gpuutil utilgpu gpuuse gpuusage gfxusage gfxactivity sm gfx utilization util',
  ],
  gpuMemoryBusyPercent: ['utilizationmemory memoryutilization umcactivity gpumemoryreadwriteactivity memutil utilmem'],
  gpuMemoryUsedBytes: [
    'memoryused usedmemory memused gpumemoryused gpumemused vramtotalusedmemory usedvram vramused gpumem fb',
    MIB,
  ],
  gpuMemoryFreeBytes: ['memoryfree freememory memfree gpumemoryfree freevram vramfree', MIB],
  gpuCelsius: [
    'temperaturegpu gputemperature gputemp gtemp temperaturesensoredge edge tempedge temperaturesensorjunction hotspot hotspottemperature temperature temp',
  ],
  gpuMemoryCelsius: ['temperaturememory memorytemperature memtemp mtemp temperaturesensormemory'],
  powerWatts: [
    'powerdraw powerdrawaverage powerdrawinstant socketpower averagesocketpower currentsocketpower averagegraphicspackagepower currentsocketgraphicspackagepower powerusage gpupower power pwr',
  ],
};
const KEY_COLUMNS = {
  time: 'epochtime timestamp datetime time epoch unixtime ts date elapsedtime elapsed seconds t',
  date: 'date',
  elapsed: 'elapsedtime',
  step: 'step',
  node: 'node hostname host nodename',
  task: 'series task',
  gpu: 'gpuindex index gpu gpuid gpuidx idx device card uuid gpuuuid pcibusid gpubusid busid serial gpuserial',
};
type KeyName = keyof typeof KEY_COLUMNS;

interface MetricColumn {
  metric: MetricName;
  position: number;
  /** What a number without a unit is worth. */
  scale: number;
}

export interface Columns {
  keyColumns: Partial<Record<KeyName, number>>;
  metrics: MetricColumn[];
  /** The names of those that are not what they are called, by their values. */
  implausible?: string[];
}

export const isGpuMetric = (metric: MetricName): boolean => metric.startsWith('gpu') || metric === 'powerWatts';

/** The unit of a column, if it is one of these names with at most a unit after it. */
function unitAfter(name: string, known: string, metric: MetricName): string | undefined {
  const bare = bareName(name);
  const unit = bare.slice(known.length);
  return bare.startsWith(known) && (unit === '' || Object.hasOwn(unitsOf(metric), unit)) ? unit : undefined;
}

/** Slurm gives a frequency in kHz or MHz, by version. Most rows decide, since one may be a total. */
const isInKilohertz = (values: number[]): boolean =>
  values.filter((value) => value > 1e5).length > values.filter((value) => value > 0).length / 2;

/** Finds columns by name. Of several for one metric, the best that has a number in `rows` is taken. */
export function findColumns(names: string[], units: string[], rows: string[][]): Columns {
  const bare = names.map(bareName);
  // Two tools call different things `mem`.
  const mem = bare.includes('sm') ? 'gpuMemoryBusyPercent' : bare.includes('hotspot') ? 'gpuMemoryCelsius' : null;
  const implausible: string[] = [];
  const isPlausible = ({ metric, position, scale }: MetricColumn): boolean => {
    // A cell with a unit or a comma is read later, by other rules.
    const values = rows.flatMap((row) =>
      /^-?\d+(\.\d{1,2}|\.\d{4,})?$/.test(row[position] ?? '') ? Number(row[position]) : [],
    );
    const fits = values.filter((value) => !isInRange(metric, value * scale)).length * 2 <= values.length;
    if (!fits) implausible.push(names[position] ?? '');
    return fits;
  };
  const metrics = METRIC_NAMES.flatMap((metric): MetricColumn[] => {
    const [listed, usual = 1] = METRIC_COLUMNS[metric];
    const own = metric.toLowerCase();
    const candidates = [own, ...listed.split(' '), ...(metric === mem ? ['mem'] : [])].flatMap((known) =>
      names.flatMap((name, index) => {
        const unit = unitAfter(name, known, metric);
        if (unit === undefined || (name.includes('%') && METRICS[metric].unit !== 'percent')) return [];
        const scale = unitsOf(metric)[unit || bareName(units[index] ?? '')] ?? (known === own ? 1 : usual);
        return { metric, position: index, scale };
      }),
    );
    const chosen =
      candidates.find(
        (column) => rows.some((row) => /^[-+.,]*\d/.test(row[column.position] ?? '')) && isPlausible(column),
      ) ?? candidates.find(({ position }) => rows.every((row) => MISSING.test(row[position] ?? '')));
    if (chosen?.metric === 'cpuFrequency' && isInKilohertz(rows.map((row) => Number(row[chosen.position]))))
      chosen.scale = 1e-3;
    return chosen ? [chosen] : [];
  });
  const keyColumns: Columns['keyColumns'] = {};
  for (const [role, listed] of Object.entries(KEY_COLUMNS) as [KeyName, string][]) {
    const endings = role === 'time' ? ['', 's', 'sec', 'utc', 'iso', 'ms', 'ns', 'unix'] : [''];
    const known = listed.split(' ').flatMap((name) => endings.map((ending) => name + ending));
    const isFree = (index: number): boolean => index >= 0 && !metrics.some((metric) => metric.position === index);
    const index = known.map((name) => bare.indexOf(name)).find(isFree);
    if (index !== undefined) keyColumns[role] = index;
  }
  if (keyColumns.date === keyColumns.time || !/^\d\d?:/.test(rows[0]?.[keyColumns.time ?? -1] ?? ''))
    delete keyColumns.date;
  const numbersRows = rows.length > 16 && rows.every((row, index) => row[bare.indexOf('index')] === String(index));
  if (numbersRows || !metrics.some(({ metric }) => isGpuMetric(metric))) delete keyColumns.gpu;
  return { keyColumns, metrics, implausible };
}

export const describeImplausible = ({ implausible = [] }: Columns): string[] =>
  implausible.map((name) => `The column ${name} is left out, since its values are outside the range of its unit.`);

/** Says what a table with no known metric is instead. */
export function notTelemetry(fileName: string, header: string[]) {
  const has = (...names: string[]): boolean => header.some((name) => names.includes(bareName(name)));
  const ofDataset = { hint: "If it is part of a dataset, open the dataset's folder." };
  if (has('idjob', 'jobid', 'jobidraw'))
    return inputError(`${fileName} is a scheduler log or another list of jobs, not a file of samples.`, ofDataset);
  if (has('loadavg', 'userpidcount'))
    return inputError(`${fileName} holds the load of a cluster's nodes, not the samples of a job.`, ofDataset);
  const shown = header.slice(0, 6).map((name) => name.slice(0, 30));
  return inputError(`${fileName} has no column of CPU or GPU use. Its header starts: ${shown.join(', ')}.`, {
    hint: 'Known names include utilization.gpu, memory.used, power.draw, CPUUtilization and RSS.',
  });
}
