import { z } from 'zod';
import { failure, plural } from '../../../contract/common';
import type { Cost } from '../../../contract/sweeps';
import { scriptJobSchema } from '../../../schedulers/batch-scripts';
import type { RunRequest } from '../../../schedulers/submission';
import type { SiteRules } from '../../../schedulers/dialect';

/** How many runs a job takes and how many go at once, and what each may have. */
const packSchema = z.object({
  runs: z.int(),
  parallel: z.int(),
  seconds: z.number().nullable(),
  cpus: z.number(),
  gpus: z.number(),
  memory: z.number(),
});
export type Pack = z.output<typeof packSchema>;

/** Runs that can be submitted as one array. `refusal` holds the scheduler's words, if it would not take them. */
export const batchSchema = z.object({
  options: z.array(z.string()),
  runs: z.array(z.int()),
  refusal: z.string().optional(),
  isPreemptible: z.boolean().optional(),
  safePartitions: z.array(z.string()).optional(),
  /** Whether the scheduler takes the indices of its runs as those of the array. */
  keepsIndices: z.boolean().optional(),
  /** Set for the one run of a job that is no array. */
  isPlainJob: z.boolean().optional(),
  /** Set for a batch script that goes as it is. */
  script: scriptJobSchema.optional(),
  pack: packSchema.optional(),
});
export type Batch = z.output<typeof batchSchema>;

export const jobsIn = ({ runs, pack }: Pick<Batch, 'runs' | 'pack'>): number =>
  Math.ceil(runs.length / (pack?.runs ?? 1));

/** How many jobs keep to a limit on runs. */
export const jobsAtOnce = (limit: number | undefined, pack?: { parallel: number }): number | undefined =>
  limit && Math.floor(limit / (pack?.parallel ?? 1));

const ARRAYS_AIMED_AT = 50;

/**
 * Without a throttle, a limit on concurrent runs holds only if arrays within it wait for each other. Small ones keep its
 * slots the busiest, and large ones take the fewest submissions.
 */
export function waveSize(runCount: number, limit = Infinity): number {
  if (runCount <= limit) return Infinity;
  let size = Math.min(limit, Math.ceil(runCount / ARRAYS_AIMED_AT));
  while (limit % size > 0) size += 1;
  return size;
}

/** Groups runs by what they ask for, in arrays no larger than the site allows, and adds up their cost. */
export class Batcher {
  readonly batches: Batch[] = [];
  private readonly open = new Map<string, Batch>();
  private readonly keys = new WeakMap<string[], string>();
  private readonly seconds = { cpus: 0, gpus: 0 };

  constructor(
    private readonly rules: SiteRules,
    private readonly mostTasks: number,
  ) {
    if (rules.maxArraySize === 0)
      throw failure('This cluster has job arrays switched off, and Jobdeck submits through them.');
  }

  /** Of so many times these runs. */
  costOf(times = 1): Cost {
    const hours = (seconds: number): number | null => (Number.isFinite(seconds) ? (times * seconds) / 3600 : null);
    return { coreHours: hours(this.seconds.cpus), gpuHours: hours(this.seconds.gpus) };
  }

  add(index: number, { options, demand }: Pick<RunRequest, 'options' | 'demand'>, pack?: Pack): void {
    const { maxArraySize, safePartitions, choosesIndices } = this.rules;
    let key = this.keys.get(options);
    if (key === undefined) this.keys.set(options, (key = options.join('\0')));
    // Jobs of the same size can hold runs of different limits.
    if (pack) key += JSON.stringify(pack);
    let batch = this.open.get(key);
    if (!batch || batch.runs.length === Math.min(maxArraySize ?? 1, this.mostTasks) * (pack?.runs ?? 1)) {
      batch = {
        options,
        runs: [],
        ...(pack && { pack }),
        ...(this.rules.isPreemptible?.(options) && { isPreemptible: true, safePartitions }),
      };
      this.open.set(key, batch);
      this.batches.push(batch);
    }
    batch.runs.push(index);
    if (maxArraySize === null) batch.isPlainJob = true;
    else if (choosesIndices && !pack) batch.keepsIndices = batch.keepsIndices !== false && index < maxArraySize;
    this.seconds.cpus += demand.cpus * (demand.seconds ?? Infinity);
    if (demand.gpus > 0) this.seconds.gpus += demand.gpus * (demand.seconds ?? Infinity);
  }

  warnings(): string[] {
    const byLimit = new Map<number, number>();
    for (const batch of this.batches) {
      const limit = this.rules.queueLimit?.(batch.options) ?? Infinity;
      byLimit.set(limit, (byLimit.get(limit) ?? 0) + jobsIn(batch));
    }
    return [...byLimit]
      .filter(([limit, count]) => count > limit)
      .map(
        ([limit]) =>
          `You may have ${plural(limit, 'job')} in the queue here. The other runs are submitted as earlier ones end.`,
      );
  }
}
