import { quote } from '../../../platform/connection/quote';
import { runForText, type Shell } from '../../../platform/connection/shell';
import { groupBy } from '../../../contract/common';
import type { Run } from '../../../contract/sweeps';
import type { SweepRecord } from '../store/sweep-record';
import { EventFile, eventRows } from './formats/tensorboard';
import { gathererFor } from './output-reader';
import {
  BYTES_PER_COMMAND,
  FILES_PER_COMMAND,
  outputPathsOf,
  readSpans,
  SLOW_SECONDS,
  startMarkLine,
} from './run-outputs';
import type { RunValues } from './run-values';

const MOST_LEVELS = 6;

/** By the name of a run's attempt, its files as far as they were read. */
export type EventReadings = Map<string, EventFile[]>;

/** Of the folders that may be the run's, the first counts that has a file of its latest attempt. */
async function findEventFiles(shell: Shell, sweep: SweepRecord, runs: Run[], folder: string | undefined) {
  const foldersOf = outputPathsOf(sweep, folder ?? '.');
  const script = `list() {
  for folder; do
    LC_ALL=C find -H "$folder" -maxdepth ${MOST_LEVELS} -name '*tfevents*' -type f -newer "$script" -exec wc -c {} + 2>/dev/null |
      sed -n "s,^ *\\([0-9]*\\) /,$run \\1 /,p" | grep . && return
  done
}
${runs.map((run) => `run=${run.index} ${startMarkLine(run)}; list ${foldersOf(run).join(' ')}`).join('\n')}
:`;
  const output = await runForText(shell, { label: 'Looking for event files', script, timeoutSeconds: SLOW_SECONDS });
  const found = [...output.matchAll(/^(\d+) (\d+) (.*)$/gm)];
  return groupBy(
    found.map(([, run, size, path = '']) => ({ run: Number(run), size: Number(size), path })),
    ({ run }) => run,
  );
}

/** Reads what is new in these runs' event files, and gives the values of each run that has any. */
export async function readEvents(
  shell: Shell,
  sweep: SweepRecord,
  runs: Run[],
  folder: string | undefined,
  readings: EventReadings = new Map(),
): Promise<Map<Run, RunValues>> {
  const values = new Map<Run, RunValues>();
  const listed = runs.length > 0 ? await findEventFiles(shell, sweep, runs, folder) : null;
  const queue = runs.flatMap((run) => {
    const key = `${run.index} ${run.revision}`;
    const parts = (listed?.get(run.index) ?? []).map(({ path, size }) => {
      const known = readings.get(key)?.find((file) => file.path === path);
      return { size, file: known ?? new EventFile(path) };
    });
    if (run.ended) readings.delete(key);
    else
      readings.set(
        key,
        parts.map(({ file }) => file),
      );
    return parts.length > 0 ? { run, parts } : [];
  });
  const isBehind = ({ file, size }: { file: EventFile; size: number }): boolean =>
    !file.isDamaged && file.offset < size;
  while (queue.length > 0) {
    let budget = BYTES_PER_COMMAND;
    const spans = queue
      .slice(0, FILES_PER_COMMAND)
      .flatMap(({ parts }) => parts.filter(isBehind))
      .flatMap((part) => {
        const length = Math.min(budget, part.size - part.file.offset);
        budget -= length;
        return length > 0 ? { part, path: quote(part.file.path), start: part.file.offset, length } : [];
      });
    const pieces = spans.length > 0 ? await readSpans(shell, spans) : [];
    spans.forEach(({ part, length }, index) => {
      part.file.append(pieces[index] ?? Buffer.alloc(0));
      // It has gone, or was cut short.
      if (pieces[index]?.length !== length) part.size = 0;
    });
    for (let [first] = queue; first && !first.parts.some(isBehind); queue.shift(), [first] = queue) {
      const gatherer = gathererFor({ kind: 'series', keys: [] }, sweep.runs.length);
      const files = first.parts.map(({ file }) => file);
      for (const row of eventRows(files)) gatherer.add(row);
      values.set(first.run, {
        ...gatherer.values(),
        ...(files.some(({ isDamaged }) => isDamaged) && { isDamaged: true }),
      });
    }
  }
  return values;
}
