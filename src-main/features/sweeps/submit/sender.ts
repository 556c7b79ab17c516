import type { Holdup } from '../../../contract/sweeps';
import { jobsIn, type Batch } from '../plan/batches';
import { jobFiles } from '../../../schedulers/runner/job-files';
import type { Scheduler } from '../../../schedulers/scheduler';
import { lineWithLauncher } from '../plan/packing';
import { logsIn } from '../plan/run-script';
import { concurrencyOf } from './concurrency';
import type { Journal } from '../store/journal';
import { arrayName, scriptToken, submitEntryScript, type Entry } from '../store/journal-files';
import type { Needs, Prerequisites } from './prerequisites';
import { scriptFiles } from '../store/script-runs';
import { joinSecretsLine } from '../store/secrets';
import {
  plainWords,
  runAt,
  waitsForQueueSlots,
  withHoldup,
  withRefusal,
  type SweepRecord,
} from '../store/sweep-record';

/** A scheduler that says no this often in a row will say no to the rest. */
const MAX_REFUSALS = 3;
const MAX_LOST = 2;

/** `first` stops at a refusal if nothing is queued yet, `auto` leaves refused runs alone, and `resume` tries them again. */
export type SendMode = 'first' | 'auto' | 'resume';

/** The first runs that can go as one array, or else what holds the runs up: by preference something that will pass. */
function firstFree(
  batches: Batch[],
  sweep: SweepRecord,
  prerequisites: Prerequisites,
): { batch: Batch; needs: Needs } | Holdup {
  let holdup: Holdup = { kind: 'refused', reason: '' };
  for (const batch of batches) {
    const answers = batch.runs.map((index) => prerequisites(runAt(sweep, index)));
    for (const answer of new Set(answers)) {
      if (!('kind' in answer))
        return { batch: { ...batch, runs: batch.runs.filter((_, at) => answers[at] === answer) }, needs: answer };
      if (holdup.kind === 'refused') holdup = answer;
    }
  }
  return holdup;
}

/** Gets each unsent run of a sweep into the queue exactly once, whoever else is trying and wherever the last try broke off. */
export class Sender {
  /** The first run of each batch that was refused during this send. */
  private readonly refused = new Set<number>();
  private refusalsInARow = 0;
  private lost = 0;
  /** The most tasks worth offering, once the queue has turned some down. */
  private ceiling = Infinity;
  private wasFull = false;
  private probe = 0.5;

  constructor(
    private readonly journal: Journal,
    private readonly scheduler: Scheduler,
    private readonly mode: SendMode,
    private readonly prerequisites: () => Promise<Prerequisites>,
  ) {}

  /** Sends array after array until all are submitted or something is in the way, and notes in the record what that is. */
  async send(): Promise<void> {
    const { journal } = this;
    let prerequisites: Prerequisites | undefined;
    while (await journal.settle()) {
      const due = this.dueBatches();
      if (due.length === 0) return this.stop(null);
      prerequisites ??= await this.prerequisites();
      const next = firstFree(due, journal.sweep, prerequisites);
      if ('kind' in next) return this.stop(next);

      const { batch, needs } = next;
      const offered = batch.script ? batch.runs.length : Math.min(jobsIn(batch), this.ceiling);
      const free =
        journal.sweep.holdup?.kind === 'room' && offered > 0
          ? await this.scheduler.freeQueueSlots({
              options: batch.options,
              tasks: offered,
              folder: journal.sweep.directory,
            })
          : offered;
      if (free !== null && typeof free === 'object') {
        const [first = -1] = batch.runs;
        const refusal = `It takes none of your jobs, although you have none in the queue (${plainWords(free.refusal)})`;
        journal.sweep = withRefusal(journal.sweep, first, refusal);
        this.refused.add(first);
        continue;
      }
      // Without a dry run, a queue that was full is offered one task, and then twice as many each time.
      const tasks = free ?? (this.wasFull ? offered : Math.min(offered, (this.probe *= 2)));
      if (tasks === 0) return;
      const entry = await this.submit({ ...batch, runs: batch.runs.slice(0, tasks * (batch.pack?.runs ?? 1)) }, needs);
      if (!entry || !this.goesOnAfter(entry, free !== null && free < offered)) return;
    }
  }

  private goesOnAfter({ outcome, abandoned, remarks: errors, runs, jobCount }: Entry, fillsQueue: boolean): boolean {
    if (outcome === 'queued') {
      this.refusalsInARow = 0;
      return !fillsQueue;
    }
    if (abandoned) {
      this.lost += 1;
      if (this.lost === MAX_LOST)
        this.stop({ kind: 'doubt', reason: `The scheduler did not answer (${plainWords(errors) || 'no reply'})` });
      return this.lost < MAX_LOST;
    }
    if (waitsForQueueSlots(this.journal.sweep, errors, this.scheduler.batch)) {
      // The first time, a dry run finds the free slots. If the queue refuses what a dry run passed, halving does.
      if (this.wasFull || this.probe >= 1) this.ceiling = Math.floor(jobCount / 2);
      this.wasFull = true;
      return true;
    }
    this.refused.add(runs[0] ?? -1);
    this.refusalsInARow += 1;
    const isHopeless =
      this.refusalsInARow === MAX_REFUSALS || (this.mode === 'first' && this.journal.sweep.arrays.length === 0);
    if (isHopeless) this.stop(null);
    return !isHopeless;
  }

  private stop(holdup: Holdup | null): void {
    this.journal.sweep = withHoldup(this.journal.sweep, holdup);
  }

  private dueBatches(): Batch[] {
    const { batches, runs, trial } = this.journal.sweep;
    const isDue = (index: number): boolean => runs[index]?.state === 'unsent' && (trial === null || index === trial);
    const isUntried = (batch: Batch): boolean =>
      this.mode === 'resume' && !batch.runs.some((index) => this.refused.has(index));
    return [
      ...batches.filter(({ refusal }) => !refusal),
      ...batches.filter((batch) => batch.refusal && isUntried(batch)),
    ]
      .map((batch) => ({ ...batch, runs: batch.runs.filter(isDue) }))
      .filter((batch) => batch.runs.length > 0);
  }

  /** Gives the entry under the number that it tried for, which may be another process's. */
  private async submit(batch: Batch, needs: Needs): Promise<Entry | undefined> {
    const { journal } = this;
    const { sweep, nextFolder: folder } = journal;
    const { scripts } = this.scheduler.batch;
    const entry = { folder, token: scriptToken(sweep.id, sweep.nextEntry) };
    const files =
      batch.script && scripts
        ? scriptFiles(sweep, batch, batch.script, entry, { ...this.scheduler.batch, scripts })
        : this.wrapperFiles(batch, needs);
    const { secrets } = sweep.definition;
    const script = submitEntryScript(
      folder,
      files,
      secrets.length > 0 ? [joinSecretsLine(sweep.directory, secrets)] : [],
    );
    const shown = `# Writes ${Object.keys(files).join(', ')} into ${folder}, and there runs:\n${files.intent ?? ''}`;
    await journal.read('Submitting', script, shown);
    await journal.settle();
    return journal.seen.findLast(({ number }) => number === sweep.nextEntry);
  }

  private wrapperFiles(batch: Batch, needs: Needs): Record<string, string> {
    const { options, runs, isPreemptible = false, safePartitions, keepsIndices = false, pack } = batch;
    const { sweep, nextFolder: folder } = this.journal;
    // A single run is no array.
    const isPlainJob = batch.isPlainJob ?? (keepsIndices && sweep.runs.length === 1);
    const indices = isPlainJob ? [] : keepsIndices ? runs : undefined;
    const { telemetry, stopOnFailure, onPreempt, env, secrets, setup, container, script } = sweep.definition;
    const files = jobFiles({
      sweepFolder: sweep.directory,
      submissionFolder: folder,
      runs,
      keepsIndices,
      runCount: sweep.runs.length,
      commands: sweep.runs.length > 1 ? this.scheduler.batch.commands : undefined,
      revision: sweep.runs[runs[0] ?? 0]?.revision ?? '',
      pack,
      hasContainer: container !== undefined,
      logsIn: logsIn(sweep.definition),
      intervalSeconds: telemetry.enabled && !pack ? telemetry.intervalSeconds : null,
      stopOnFailure,
      hasPrivateLogs: Boolean(setup) || Object.keys(env).length + secrets.length > 0,
      onPreempt,
      // Asking the scheduler after each run would undo the packing. Only steps are hit before the job is.
      isPreemptible: isPreemptible && (!pack || lineWithLauncher(script) > 0),
      safePartitions,
      needs: needs.runs,
      hooks: this.scheduler.batch.hooks,
      sampling: this.scheduler.batch.sampling,
    });
    const { maxConcurrent, after } = concurrencyOf(sweep, jobsIn(batch), this.scheduler.batch.throttles, pack);
    const submit = this.scheduler.batch.submitScript({
      name: arrayName(sweep.id, sweep.nextEntry),
      folder,
      tasks: jobsIn(batch),
      indices,
      options,
      maxConcurrent,
      after: [...needs.after, ...after],
      afterSuccess: needs.afterSuccess,
    });
    const tasks = indices && `${indices.map((index) => `_${index}`).join('\n') || '-'}\n`;
    const stages = needs.stages.join('');
    return { ...files, ...(tasks && { tasks }), ...(stages && { stages }), intent: `${submit}\n` };
  }
}
