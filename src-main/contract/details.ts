import type { Resources, RunState } from './sweeps';
import { formatBytes, formatDuration, parseDuration, spellSeconds } from './common';

/** Why a job waits, or what went wrong with it, in plain words. */
export interface Explanation {
  summary: string;
  advice: string | null;
  /** Whether it waits for something that will not happen unless it is changed. */
  isStuck: boolean;
  /** The parts of a waiting job's priority, where the scheduler tells them. */
  priority: { name: string; points: number }[];
  /** The last lines of a failed job's errors. */
  errors: string;
}

/** How much of what a job was given it has used. A share is null where either amount is not known. */
export interface Efficiency {
  cpu: { usedSeconds: number | null; share: number | null };
  /** `isEstimate` means that the peak of the largest task was taken for every task. */
  memory: { peakBytes: number | null; share: number | null; isEstimate: boolean };
  time: { usedSeconds: number; share: number | null };
  /** Only what should change. */
  suggested: Pick<Resources, 'cpus' | 'memory' | 'time'>;
}

export interface SweepEfficiency {
  /** Those that have run to an end. */
  runs: (Efficiency & { index: number; state: RunState })[];
  suggested: Efficiency['suggested'];
}

/** For CPU, memory and time: the runs whose share is known, from the least to the most. */
export function sharesOf({ runs }: SweepEfficiency) {
  return (
    [
      ['CPU', 'cpu'],
      ['Memory', 'memory'],
      ['Time', 'time'],
    ] as const
  ).map(([name, key]) => {
    const shares = runs
      .flatMap(({ index, [key]: { share } }) => (share === null ? [] : { index, share }))
      .sort((a, b) => a.share - b.share);
    const middle = (round: (index: number) => number): number => shares[round((shares.length - 1) / 2)]?.share ?? 0;
    const isEstimate = key === 'memory' && runs.some(({ memory }) => memory.isEstimate);
    const median = (middle(Math.floor) + middle(Math.ceil)) / 2;
    return { name, shares, least: shares[0], median, most: shares.at(-1), isEstimate };
  });
}

export function efficiencyFacts({ cpu, memory, time }: Efficiency): [name: string, value: string][] {
  const line = (share: number | null, amount: string | null, lead = ''): string =>
    amount === null
      ? 'Not recorded'
      : share === null
        ? lead + amount
        : `${lead}${Math.round(share * 100)} % (${amount})`;
  return [
    ['CPU', line(cpu.share, cpu.usedSeconds === null ? null : `${formatDuration(cpu.usedSeconds)} of CPU time`)],
    [
      'Memory',
      line(
        memory.share,
        memory.peakBytes === null ? null : `peak ${formatBytes(memory.peakBytes)}`,
        memory.isEstimate ? 'About ' : '',
      ),
    ],
    ['Time', line(time.share, formatDuration(time.usedSeconds))],
  ];
}

export function describeSuggestion({ suggested: { cpus, memory, time } }: Pick<Efficiency, 'suggested'>): string {
  return [
    cpus && `${cpus} CPU${cpus === '1' ? '' : 's'}`,
    memory && `${memory} of memory`,
    time && `a time limit of ${spellSeconds(parseDuration(time) ?? 0)}`,
  ]
    .filter(Boolean)
    .join(', ');
}
