import { isAbsoluteWord, quote } from '../connection/quote';
import { runForText, type Shell } from '../connection/shell';
import { baseName } from '../contract/files';
import { failure } from '../contract/problem';
import type { Run } from '../contract/sweeps';
import type { Item, Source } from '../files/copy';
import { findScript, parseEntries } from '../files/listing';
import { RemoteSource, toItems } from '../files/remote-side';
import { Scope } from '../planning/scope';
import { workdirLink } from '../runner/layout';
import { requireFolderScript } from '../sweeps/sweep-folder';
import { runAt, type SweepRecord } from '../sweeps/sweep-record';

const MAX_NAME_LENGTH = 120;

/** A folder name for each run, such as `lr=0.1,seed=2`. Runs that would share one get their number added. */
function folderNames(runs: Run[]): string[] {
  const hasRepeats = runs.some((run) => run.repeat > 0);
  const names = runs.map(({ parameters, repeat }) => {
    const pairs = Object.entries({ ...parameters, ...(hasRepeats && { repeat }) });
    const name = pairs.map(([key, value]) => `${key}=${String(value).replace(/[^\p{L}\p{N}.+@-]+/gu, '_')}`).join(',');
    return Buffer.from(name)
      .subarray(0, MAX_NAME_LENGTH)
      .toString()
      .replace(/[.\uFFFD]$/, '_');
  });
  // macOS and Windows do not tell names apart by case.
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name.toLowerCase(), (counts.get(name.toLowerCase()) ?? 0) + 1);
  return names.map((name, index) =>
    name && counts.get(name.toLowerCase()) === 1 ? name : `${name}${name && ','}run=${index}`,
  );
}

/**
 * `list BASE PATTERN` describes what matches below a folder. A leading `**` of the user's has become `deep`, which looks
 * for the last part of the pattern at any depth.
 */
const LIST = `list() {
  [ -e "$1" ] || return
  printf 'base %s\\0' "$PWD"
  if [ -n "$deep" ]; then
    ${findScript('. ! -type d ! -name .workdir -name "$deep"', true)}
  else
    ${findScript('"$@"', true)}
  fi
  :
}`;

/** The files of some runs that match a pattern, each run's in a folder that is named by its parameters. */
export function runFiles(shell: Shell, sweep: SweepRecord, pattern: string, indices?: number[]): Source {
  const runs = indices?.map((index) => runAt(sweep, index)) ?? sweep.runs;
  const scope = new Scope(sweep.definition, sweep);
  // What the constants use is not the pattern's.
  scope.parser.used.clear();
  const deep = pattern.startsWith('**/') ? scope.text(pattern.slice(3), 'pattern') : null;
  const fill = scope.glob(deep ? '.' : pattern, 'pattern');
  // Runs share their working folder, so only a pattern that names the run can pick its files there.
  const namesRun = scope.parser.used.size > 0;
  const lineFor = (run: Run): string => {
    const word = fill(run);
    const bases = isAbsoluteWord(word) ? ['/'] : [run.directory, ...(namesRun ? [workdirLink(run.directory)] : [])];
    const tries = bases.map((base) => `{ cd ${quote(base)} 2>/dev/null && list .${base === '/' ? '' : '/'}${word}; }`);
    return `printf 'run %s\\0' ${run.index}; deep=${quote(deep?.(run) ?? '')}; ${tries.join(' || ')}`;
  };

  const walk: Source['walk'] = async () => {
    const script = [requireFolderScript(sweep.directory), LIST, ...runs.map(lineFor), ':'].join('\n');
    const output = await runForText(shell, { label: 'Looking for the files', script, timeoutSeconds: 600 });
    const [names, items, skipped] = [folderNames(sweep.runs), new Map<string, Item>(), [] as string[]];
    for (const section of output.split(/(?<=^|\0)run (?=\d+\0)/).slice(1)) {
      const [, index, base = '', listing = ''] = /^(\d+)\0(?:base ([^\0]*)\0)?([^]*)$/.exec(section) ?? [];
      const found = toItems(
        base,
        parseEntries(listing).map((entry) => ({ ...entry, name: entry.name.replace(/^(\.\/)+/, '') })),
        skipped,
      );
      // Files from elsewhere lose the folders above them.
      const top =
        base === '/' || pattern.includes('../')
          ? (found[0]?.path ?? '').slice(0, -baseName(found[0]?.path ?? '').length)
          : '';
      for (const item of found) {
        const parts =
          `${names[Number(index)] ?? ''}/${item.path.startsWith(top) ? item.path.slice(top.length) : item.path}`.split(
            '/',
          );
        for (let depth = 1; depth < parts.length; depth += 1) {
          const path = parts.slice(0, depth).join('/');
          items.set(path, { path, source: base, kind: 'folder', size: 0, executable: false });
        }
        items.set(parts.join('/'), { ...item, path: parts.join('/') });
      }
    }
    if (items.size > 0) return { items: [...items.values()], skipped };
    throw failure(`No file of ${indices ? 'these runs' : 'any run'} matches ${pattern}.`, {
      hint: "The pattern starts in each run's folder. Try *.csv, **/*.png or {data_dir}{index}.*",
    });
  };
  const remote = new RemoteSource(shell);
  return { walk, read: (pieces) => remote.read(pieces) };
}
