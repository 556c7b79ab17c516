import { isAbsoluteWord, quote } from '../../../platform/connection/quote';
import { newMarker, runForBytes, runForText, type Shell } from '../../../platform/connection/shell';
import type { Run } from '../../../contract/sweeps';
import { hasCheckouts } from '../plan/definition';
import { Scope } from '../plan/scope';
import { checkoutFolder, logPath, scriptPath, workdirLink } from '../../../schedulers/runner/layout';
import type { SweepRecord } from '../store/sweep-record';

export const SLOW_SECONDS = 300;
export const BYTES_PER_COMMAND = 8 * 2 ** 20;
export const FILES_PER_COMMAND = 2000;
const LEAVES_FOLDER = /^cd +["']?([/~${]|\.\.)/m;

export interface Output {
  /** A shell word. */
  path: string;
  size: number;
}

/** Sets `script` to a file that is older than all that the run's latest attempt wrote. A packed run keeps no script at first. */
export const startMarkLine = ({ directory }: Run): string =>
  `script=${quote(scriptPath(directory))}; [ -f "$script" ] || script=\${script%/runs/*}/sweep.json`;

export const isLog = (file: string | undefined): boolean => !file || file === 'stdout' || file === 'stderr';

/** Gives the paths where a run's result file may be, as shell words: in its own folder, or else in its working folder. */
export function outputPathsOf(sweep: SweepRecord, file: string | undefined): (run: Run) => string[] {
  // A log that other jobs write too would give their values as this run's.
  const shared = new Set(sweep.arrays.flatMap(({ script, runs }) => (script?.logOwner === 'shared' ? runs : [])));
  if (!file || isLog(file))
    return (run) => (shared.has(run.index) ? [] : [quote(logPath(run.directory, file === 'stderr' ? file : 'stdout'))]);
  const scope = new Scope(sweep.definition, sweep);
  const [fill, workdirOf] = [scope.path(file, 'results.file'), scope.text(sweep.definition.workdir ?? '', 'workdir')];
  const keyOf = (run: Run): string => (isAbsoluteWord(fill(run)) ? '' : workdirOf(run)) + fill(run);
  const users = new Map<string, number>();
  for (const key of sweep.runs.map(keyOf)) users.set(key, (users.get(key) ?? 0) + 1);
  const { setup = '', script } = sweep.definition;
  const isCheckedOut = hasCheckouts(sweep.definition);
  const staysInCheckout = isCheckedOut && !LEAVES_FOLDER.test(`${setup}\n${script}`) && !file.includes('../');
  return (run) => {
    const word = fill(run);
    const elsewhere = isAbsoluteWord(word) ? word : `${quote(workdirLink(run.directory))}/${word}`;
    const own = [...(isCheckedOut ? [checkoutFolder(run.directory)] : []), run.directory];
    // A file that several runs write holds only the last one's values.
    return [
      ...(isAbsoluteWord(word) ? [] : own.map((folder) => `${quote(folder)}/${word}`)),
      ...(users.get(keyOf(run)) === 1 || (staysInCheckout && !isAbsoluteWord(word)) ? [elsewhere] : []),
    ];
  };
}

/** For each run, the first of its paths that is a file of its latest attempt. It takes a few processes for any number of runs. */
export async function findOutputs(
  shell: Shell,
  runs: Run[],
  pathsFor: (run: Run) => string[],
): Promise<(Output | null)[]> {
  const paths = runs.map(pathsFor);
  const script = `pick() {
  for file; do
    [ -f "$file" ] && [ -r "$file" ] && { [ "\${file%/std???.log}" != "$file" ] || [ ! "$file" -ot "$script" ]; } && echo "found $number $#" >&3 && printf '%s\\0' "$file" && return
    shift
  done
}
{ { ${runs.map((run, number) => `number=${number} ${startMarkLine(run)}; pick ${paths[number]?.join(' ') ?? ''}`).join('\n')}
} | xargs -0 sh -c '[ $# -eq 0 ] || LC_ALL=C wc -c "$@"' sh | sed -n "s,^ *\\([0-9]*\\) ['/].*,size \\1,p"; } 3>&1`;
  const output =
    runs.length > 0
      ? await runForText(shell, { label: 'Looking for results', script, timeoutSeconds: SLOW_SECONDS })
      : '';
  const [found, sizes] = [[...output.matchAll(/^found (\d+) (\d+)$/gm)], output.match(/(?<=^size )\d+$/gm) ?? []];
  const outputs: (Output | null)[] = paths.map(() => null);
  // A file that went between the two steps would shift the sizes. The next reading sees straight.
  for (const [index, [, number, left]] of found.length === sizes.length ? found.entries() : []) {
    outputs[Number(number)] = { path: paths[Number(number)]?.at(-Number(left)) ?? '', size: Number(sizes[index]) };
  }
  return outputs;
}

export interface Span {
  path: string;
  start: number;
  length: number;
}

/** Reads parts of many files in one round trip. */
export async function readSpans(shell: Shell, spans: Span[]): Promise<Buffer[]> {
  const marker = newMarker();
  const lines = spans.map(({ path, start, length }) => {
    const read =
      start === 0 ? `head -c ${length} ${path}` : `tail -c +${start + 1} ${path} 2>/dev/null | head -c ${length}`;
    return `${length > 0 ? read : ':'}; printf %s ${marker}`;
  });
  const bytes = await runForBytes(shell, {
    label: 'Reading results',
    script: lines.join('\n'),
    bulk: true,
    timeoutSeconds: SLOW_SECONDS,
  });
  let start = 0;
  return spans.map(() => {
    const part = bytes.subarray(start, bytes.indexOf(marker, start));
    start += part.length + marker.length;
    return part;
  });
}
