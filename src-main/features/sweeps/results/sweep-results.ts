import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Shell } from '../../../platform/connection/shell';
import { objectiveSchema, resultSpecSchema, type Objective, type ResultSpec, type Run } from '../../../contract/sweeps';
import { VersionedFile } from '../../../platform/storage/versioned-file';
import type { SweepRecord } from '../store/sweep-record';
import { OutputReader } from './output-reader';
import { readEvents, type EventReadings } from './run-events';
import {
  BYTES_PER_COMMAND,
  FILES_PER_COMMAND,
  findOutputs,
  isLog,
  outputPathsOf,
  readSpans,
  type Output,
} from './run-outputs';
import { runValuesSchema, type RunValues } from './run-values';

/** Of a longer output, only the end is read. */
export const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
/** A file may be written anew rather than added to. So it is read whole while it is this small, and at the run's end. */
const REWRITTEN_BYTES = 2 ** 20;
const SAVE_GAP_MS = 30_000;
const HEADER_BYTES = 2 ** 16;
/** Raise it whenever the same output would give other values. They are then read again where it still exists. */
const READER_VERSION = 3;

const storedSchema = z.object({
  /** A way of reading that the user chose later, and the definition's that it replaces. */
  override: z.object({ spec: resultSpecSchema, replaces: resultSpecSchema }).nullable(),
  /** The same for the objective. */
  objective: z
    .object({ chosen: objectiveSchema.nullable(), replaces: objectiveSchema.nullable() })
    .nullable()
    .default(null),
  /** By index. `stamp` names the attempt and the way of reading; `isFinal` says that the run had ended. */
  runs: z.record(
    z.string(),
    z.object({
      revision: z.string(),
      stamp: z.string(),
      isFinal: z.boolean(),
      isCut: z.boolean(),
      values: runValuesSchema,
    }),
  ),
});
type Stored = z.output<typeof storedSchema>;
export type StoredRun = Stored['runs'][string];

const stampOf = (run: Run, { format, pattern, file }: ResultSpec): string =>
  JSON.stringify([run.revision, run.attempts, format, pattern, file, READER_VERSION]);
/** The parts of a stamp that name the way of reading. */
const wayIn = (stamp: string): string => JSON.stringify((JSON.parse(stamp) as unknown[]).slice(2, 5));

interface Reading {
  stamp: string;
  reader: OutputReader;
  offset: number;
  isCut: boolean;
  lacksHeader: boolean;
}

/** The values of one sweep's runs. They are kept on this computer, so they outlast its folder. */
export class SweepResults {
  private readonly file: VersionedFile<Stored>;
  /** For runs whose output still grows. */
  private readonly readings = new Map<number, Reading>();
  private readonly eventReadings: EventReadings = new Map();
  private stored: Stored | null = null;
  private readonly oneAtATime = pLimit(1);
  private savedAt = 0;

  constructor(home: string, id: string) {
    this.file = new VersionedFile(join(home, 'results', `${id}.json`), {
      label: 'The results file',
      version: 1,
      schema: storedSchema,
      compact: true,
    });
  }

  async specOf({ definition }: SweepRecord): Promise<ResultSpec> {
    const { override } = await this.load();
    return override && JSON.stringify(override.replaces) === JSON.stringify(definition.results)
      ? override.spec
      : definition.results;
  }

  setSpec(sweep: SweepRecord, spec: ResultSpec): Promise<void> {
    return this.oneAtATime(() => this.save({ override: { spec, replaces: sweep.definition.results } }));
  }

  async objectiveOf({ definition }: SweepRecord): Promise<Objective | null> {
    const [given, { objective }] = [definition.objective ?? null, await this.load()];
    return objective && JSON.stringify(objective.replaces) === JSON.stringify(given) ? objective.chosen : given;
  }

  setObjective(sweep: SweepRecord, chosen: Objective | null): Promise<void> {
    return this.oneAtATime(() => this.save({ objective: { chosen, replaces: sweep.definition.objective ?? null } }));
  }

  /**
   * Only what was read from the run's latest job, in the way that is now in use. What was read before its end is no
   * result of an ended run, though it is part of its series.
   */
  async valuesOf(sweep: SweepRecord, isSeries: boolean): Promise<(StoredRun | undefined)[]> {
    const [stored, spec] = [(await this.load()).runs, await this.specOf(sweep)];
    return sweep.runs.map((run) => {
      const found = stored[run.index];
      const isOwn = found?.revision === run.revision && wayIn(found.stamp) === wayIn(stampOf(run, spec));
      return isOwn && (found.isFinal || !run.ended || isSeries) ? found : undefined;
    });
  }

  /** Reads what is new in every run's output. Where that is gone, the values that were read before stay. */
  fetch(shell: Shell, sweep: SweepRecord): Promise<void> {
    return this.oneAtATime(async () => {
      const [stored, spec] = [(await this.load()).runs, await this.specOf(sweep)];
      const due = sweep.runs.filter(
        (run) =>
          run.nodes.length > 0 && !(stored[run.index]?.isFinal && stored[run.index]?.stamp === stampOf(run, spec)),
      );
      const read: Run[] = [];
      const keep = (run: Run, values: RunValues, isCut = false): void => {
        stored[run.index] = { revision: run.revision, stamp: stampOf(run, spec), isFinal: run.ended, isCut, values };
        read.push(run);
      };
      try {
        if (spec.format !== 'tensorboard') await this.readOutputs(shell, sweep, due, spec, keep);
        else
          for (const [run, values] of await readEvents(shell, sweep, due, spec.file, this.eventReadings))
            keep(run, values);
      } catch (error) {
        this.readings.clear();
        throw error;
      } finally {
        if (read.some((run) => run.ended || Date.now() - this.savedAt > SAVE_GAP_MS)) await this.save();
      }
    });
  }

  remove(): Promise<void> {
    return this.oneAtATime(() => this.file.remove());
  }

  private async readOutputs(
    shell: Shell,
    sweep: SweepRecord,
    runs: Run[],
    spec: ResultSpec,
    keep: (run: Run, values: RunValues, isCut: boolean) => void,
  ): Promise<void> {
    const outputs = await findOutputs(shell, runs, outputPathsOf(sweep, spec.file));
    const queue = runs.flatMap((run, index) => {
      const output = outputs[index];
      return output
        ? { run, output, reading: this.readingOf(run, output, stampOf(run, spec), spec, sweep.runs.length) }
        : [];
    });
    await readAll(shell, queue, ({ run, reading: { reader, isCut } }) => {
      keep(run, reader.values(), isCut);
      if (run.ended) this.readings.delete(run.index);
    });
  }

  private readingOf(run: Run, { size }: Output, stamp: string, spec: ResultSpec, runCount: number): Reading {
    const known = this.readings.get(run.index);
    if (known?.stamp === stamp && size >= known.offset && (isLog(spec.file) || (size > REWRITTEN_BYTES && !run.ended)))
      return known;
    // An even place, for UTF-16.
    const offset = Math.max(0, size - (size % 2) - MAX_OUTPUT_BYTES);
    const reading = {
      stamp,
      reader: new OutputReader(spec, runCount),
      offset,
      isCut: offset > 0,
      lacksHeader: offset > 0,
    };
    this.readings.set(run.index, reading);
    return reading;
  }

  private async load(): Promise<Stored> {
    const stored = this.stored ?? (await this.file.read());
    return (this.stored ??= stored ?? { override: null, objective: null, runs: {} });
  }

  /** Another process may have fetched runs that this one has not, or chosen another way to read them. */
  private async save(chosen?: Partial<Omit<Stored, 'runs'>>): Promise<void> {
    const own = await this.load();
    this.savedAt = Date.now();
    const saved = await this.file.update((current) => ({
      ...(current ?? own),
      ...chosen,
      runs: { ...current?.runs, ...own.runs },
    }));
    [own.override, own.objective] = [saved.override, saved.objective];
  }
}

interface Task {
  run: Run;
  output: Output;
  reading: Reading;
}

/** Feeds each reader up to its output's size, in commands of bounded size. */
async function readAll(shell: Shell, tasks: Task[], onDone: (task: Task) => void): Promise<void> {
  for (const { output, reading } of tasks.filter((task) => task.reading.lacksHeader)) {
    const [start = new Uint8Array()] = await readSpans(shell, [{ path: output.path, start: 0, length: HEADER_BYTES }]);
    reading.reader.skipFrom(start);
    reading.lacksHeader = false;
  }
  for (let first = 0; first < tasks.length;) {
    let budget = BYTES_PER_COMMAND;
    const parts = tasks.slice(first, first + FILES_PER_COMMAND).flatMap((task) => {
      // A file that fits one command is not split, since its encoding is told from the whole of it.
      const length = Math.min(BYTES_PER_COMMAND, task.output.size - task.reading.offset);
      if (budget <= 0 || (budget -= length) < 0) return [];
      return { task, path: task.output.path, start: task.reading.offset, length };
    });
    const pieces = parts.some(({ length }) => length > 0) ? await readSpans(shell, parts) : [];
    for (const [index, { task, length }] of parts.entries()) {
      const isAll = (task.reading.offset += length) === task.output.size;
      task.reading.reader.append(pieces[index] ?? new Uint8Array(), isAll && task.run.ended);
      if (!isAll) continue;
      onDone(task);
      first += 1;
    }
  }
}
