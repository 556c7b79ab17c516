import type { MetricName, Point, Telemetry, TelemetryStream } from './telemetry';
import { formatMetric, streamNames } from './wording';
import { formatBytes, formatDuration, plural } from '../common';

/** Something in a job's samples that its owner should know. */
export interface Finding {
  kind: 'gpus-idle' | 'some-gpus-idle' | 'gpu-bursts' | 'cores-idle' | 'memory-near-limit' | 'memory-growing';
  summary: string;
  evidence: string;
}

/** A shorter recording may show only a program's start. */
const TELLING_SECONDS = 60;
const GPU_PERCENT = { idleMean: 2, idleP95: 5, idleMax: 10, workingMean: 15 };
const CORES_BUSY_SHARE = 0.3;
const MEMORY_NEAR_SHARE = 0.9;

const having = (streams: TelemetryStream[], name: MetricName) =>
  streams.flatMap((stream) => {
    const metric = stream.metrics[name];
    return metric ? { ...metric, stream, from: stream.startedAt ?? 0, seconds: stream.durationSeconds } : [];
  });
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const most = (values: number[]): number => values.reduce((high, value) => Math.max(high, value), 0);
const listOf = (names: string[]): string =>
  names.slice(0, 4).join(', ') + (names.length > 4 ? ` and ${names.length - 4} more` : '');

/** A GPU whose utilisation is not available is never called idle. */
function gpuFindings({ streams }: Telemetry): Finding[] {
  const gpus = having(streams, 'gpuPercent').filter(({ seconds }) => seconds >= TELLING_SECONDS);
  const names = streamNames(gpus.map(({ stream }) => stream));
  const quiet = gpus.filter(({ mean, p95 }) => mean < GPU_PERCENT.idleMean && p95 < GPU_PERCENT.idleP95);
  const idle = quiet.filter(({ max }) => max < GPU_PERCENT.idleMax);
  const bursting = quiet.filter((gpu) => !idle.includes(gpu));
  const working = gpus.filter(({ mean }) => mean >= GPU_PERCENT.workingMean);
  const averaged = (some: typeof gpus): string =>
    `${listOf(some.map((gpu) => names[gpus.indexOf(gpu)] ?? ''))} averaged ${formatMetric('gpuPercent', sum(some.map(({ mean }) => mean)) / some.length)}`;
  const span = `over ${formatDuration(most(gpus.map(({ seconds }) => seconds)))}`;
  const peak = formatMetric('gpuPercent', most(bursting.map(({ max }) => max)));
  const bursts: Finding[] =
    bursting.length === 0
      ? []
      : [
          {
            kind: 'gpu-bursts',
            summary: `${gpus.length > 1 ? `${bursting.length} of ${gpus.length} GPUs` : 'The GPU'} worked only in bursts.`,
            evidence: `${averaged(bursting)} ${span}, with bursts to ${peak}. Check whether the program waits for its data or the CPU.`,
          },
        ];
  if (idle.length === 0) return bursts;
  if (idle.length === gpus.length) {
    const summary = gpus.length > 1 ? `All ${gpus.length} GPUs were idle.` : 'The GPU was idle.';
    return [
      {
        kind: 'gpus-idle',
        summary,
        evidence: `${averaged(idle)} ${span}. Check that the program uses a GPU, or ask for none.`,
      },
    ];
  }
  const summary =
    working.length + idle.length === gpus.length
      ? `${working.length} of ${gpus.length} GPUs worked.`
      : `${idle.length} of ${gpus.length} GPUs ${idle.length > 1 ? 'were' : 'was'} idle.`;
  const evidence = [working, idle]
    .filter((some) => some.length > 0)
    .map(averaged)
    .join(', while ');
  return [
    { kind: 'some-gpus-idle', summary, evidence: `${evidence} ${span}. Spread the work, or ask for fewer.` },
    ...bursts,
  ];
}

function coreFindings({ streams, allocation }: Telemetry): Finding[] {
  const curves = having(streams, 'cpuPercent');
  const cpus = allocation?.cpus ?? 0;
  const origin = curves.reduce((first, { from }) => Math.min(first, from), Infinity);
  const span = most(curves.map(({ from, seconds }) => from + seconds - origin));
  const hasEveryNode = new Set(curves.map(({ stream }) => stream.node)).size >= (allocation?.nodes ?? 0);
  if (cpus < 2 || span < TELLING_SECONDS || !hasEveryNode) return [];
  // Steps that follow each other do not add up, so each counts for its share of the time.
  const busy = sum(curves.map(({ mean, seconds }) => mean * seconds)) / span / 100;
  const atBest = sum(curves.map(({ p95 }) => p95)) / 100;
  if (busy > cpus * CORES_BUSY_SHARE || atBest > cpus * 0.55) return [];
  const cores = Math.round(busy);
  return [
    {
      kind: 'cores-idle',
      summary: `${cores === 0 ? 'Less than 1' : cores} of ${plural(cpus, 'core')} ${cores > 1 ? 'were' : 'was'} busy.`,
      evidence: `CPU use averaged ${Math.round(busy * 100)} % of a possible ${cpus * 100} % over ${formatDuration(span)}. Ask for fewer, or set the program's threads.`,
    },
  ];
}

/** Bytes a second over the last part of a curve, if it rose through both halves of that part. */
function steadyGrowth(points: Point[]): number {
  const samples = points.flatMap(([seconds, value]) => (value === null ? [] : { seconds, value }));
  const last = samples.at(-1);
  const [first, middle] = [0.5, 0.75].map((share) =>
    samples.find(({ seconds }) => seconds >= (last?.seconds ?? 0) * share),
  );
  if (!last || !first || !middle || last.seconds < TELLING_SECONDS || first === middle || middle === last) return 0;
  return Math.min(
    (middle.value - first.value) / (middle.seconds - first.seconds),
    (last.value - middle.value) / (last.seconds - middle.seconds),
  );
}

function memoryFindings({ streams, allocation }: Telemetry): Finding[] {
  const limit = allocation?.memoryBytesPerNode;
  const [top] = having(streams, 'rssBytes').sort((a, b) => b.max - a.max);
  if (!limit || !top) return [];
  const asked = `of the ${formatBytes(limit)} asked for${allocation.nodes > 1 ? ` on ${top.stream.node ?? 'a node'}` : ''}`;
  const [now, rate] = [top.points?.at(-1)?.[1] ?? 0, steadyGrowth(top.points ?? [])];
  const seconds = (limit - now) / rate;
  if (
    allocation.isLive &&
    rate > 0 &&
    seconds > 0 &&
    seconds < (allocation.timeLimitSeconds ?? 4 * top.seconds) - top.seconds
  ) {
    const evidence = `It is at ${formatBytes(now)} ${asked}, and grows by ${formatBytes(rate * 60)} a minute. At that rate it gets there in ${formatDuration(seconds)}.`;
    return [{ kind: 'memory-growing', summary: 'Memory is heading for the limit.', evidence }];
  }
  if (top.max < limit * MEMORY_NEAR_SHARE) return [];
  const summary = top.max < limit ? 'Memory came close to the limit.' : 'Memory reached the limit.';
  return [
    {
      kind: 'memory-near-limit',
      summary,
      evidence: `Its peak was ${formatBytes(top.max)}, ${Math.round((100 * top.max) / limit)} % ${asked}.`,
    },
  ];
}

/** For a whole recording, not a range of it. The trend of memory needs points. */
export function findingsIn(telemetry: Telemetry): Finding[] {
  return [...memoryFindings(telemetry), ...gpuFindings(telemetry), ...coreFindings(telemetry)];
}
