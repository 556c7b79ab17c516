import { isAbsoluteWord, quote } from '../../../platform/connection/quote';
import { runForText, type Shell } from '../../../platform/connection/shell';
import { baseName } from '../../../contract/files';
import { failure } from '../../../contract/common';
import type { Run } from '../../../contract/sweeps';
import type { Item, Source } from '../../files/copy';
import { findScript, parseEntries } from '../../files/listing';
import { RemoteSource, toItems } from '../../files/remote-side';
import { hasCheckouts } from '../plan/definition';
import { Scope } from '../plan/scope';
import { CHECKOUT_FUNCTIONS } from '../../../schedulers/runner/checkouts';
import { checkoutFolder, workdirLink } from '../../../schedulers/runner/layout';
import { requireFolderScript } from '../store/sweep-folder';
import { runAt, type SweepRecord } from '../store/sweep-record';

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

/** What the wrapper keeps in a run's folder for its own use. */
const NOT_FETCHED = /^(attempts\/\d+\/)?\.(workdir|pristine|changed|copy|begun)(\/|$)/;

/** Whether each run has a working folder outside its own that no other has. */
function hasOwnWorkdirs({ definition, runs, ...location }: SweepRecord): boolean {
  const scope = new Scope(definition, location);
  const fill = scope.text(definition.workdir ?? '', 'workdir');
  const folders = new Set(runs.map(fill));
  return runs.length > 1 && folders.size === runs.length && !scope.parser.used.has('run_dir');
}

/** The files of some runs that match a pattern, each run's in a folder that is named by its parameters. */
export function runFiles(shell: Shell, sweep: SweepRecord, pattern: string, indices?: number[]): Source {
  const { definition } = sweep;
  const runs = indices?.map((index) => runAt(sweep, index)) ?? sweep.runs;
  const scope = new Scope(definition, sweep);
  // What the constants use is not the pattern's.
  scope.parser.used.clear();
  const deep = pattern.startsWith('**/') ? scope.text(pattern.slice(3), 'pattern') : null;
  const fill = scope.glob(deep ? '.' : pattern, 'pattern');
  const isCheckedOut = hasCheckouts(definition);
  // In a working folder that runs share, only a pattern that names the run can pick its files.
  const reachesWorkdir = scope.parser.used.size > 0 || hasOwnWorkdirs(sweep);
  const linesFor = (run: Run): string[] => {
    const word = fill(run);
    const list = (base: string, what = `./${word}`): string => `{ cd ${quote(base)} 2>/dev/null && list ${what}; }`;
    const start = `printf 'run %s\\0' ${run.index}; deep=${quote(deep?.(run) ?? '')};`;
    if (isAbsoluteWord(word)) return [`${start} ${list('/', `.${word}`)}`];
    const unchanged = `(cd ${quote(run.directory)} && jd_unchanged | sed -n 's/^[0-9]* [0-9]* /unchanged /p' | tr '\\n' '\\0');`;
    return [
      `${start} ${list(run.directory)}`,
      ...(isCheckedOut
        ? [`${start} ${unchanged} ${list(checkoutFolder(run.directory), pattern === '*' ? '.' : undefined)}`]
        : []),
      ...(reachesWorkdir ? [`${start} ${list(workdirLink(run.directory))}`] : []),
    ];
  };

  const walk: Source['walk'] = async () => {
    const script = [
      requireFolderScript(sweep.directory),
      CHECKOUT_FUNCTIONS,
      LIST,
      ...runs.flatMap(linesFor),
      ':',
    ].join('\n');
    const output = await runForText(shell, { label: 'Looking for the files', script, timeoutSeconds: 600 });
    const [names, items, skipped] = [folderNames(sweep.runs), new Map<string, Item>(), [] as string[]];
    for (const section of output.split(/(?<=^|\0)run (?=\d+\0)/).slice(1)) {
      const [index, base = ''] = [parseInt(section, 10), /\0base ([^\0]*)\0/.exec(section)?.[1]];
      const { directory } = runAt(sweep, index);
      const unchanged = new Set(section.match(/(?<=\0unchanged \.\/)[^\0]*/g));
      const isInWorkdir = base === workdirLink(directory) || base === checkoutFolder(directory);
      const isListedApart = (name: string): boolean =>
        isCheckedOut && /^work(\/|$)/.test(name) && !pattern.startsWith('work');
      const isWanted = ({ name }: { name: string }): boolean =>
        isInWorkdir ? !unchanged.has(name) : !NOT_FETCHED.test(name) && !(base === directory && isListedApart(name));
      const entries = parseEntries(section).map((entry) => ({ ...entry, name: entry.name.replace(/^(\.\/)+/, '') }));
      const found = toItems(base, entries.filter(isWanted), skipped);
      // Files from elsewhere lose the folders above them.
      const first = found[0]?.path ?? '';
      const top = base === '/' || pattern.includes('../') ? first.slice(0, -baseName(first).length) : '';
      const isOurs = (path: string): boolean =>
        items.get(`${names[index] ?? ''}/${path}`)?.source === `${directory}/${path}`;
      // The run's own script.sh, say, must not hide one that it wrote.
      const clashes = new Set(
        found.flatMap(({ path, kind }) => (isInWorkdir && kind === 'file' && isOurs(path) ? path : [])),
      );
      for (const item of found.filter(({ kind }) => kind === 'file' || !isInWorkdir)) {
        const below = clashes.has(item.path)
          ? `work/${item.path}`
          : item.path.slice(item.path.startsWith(top) ? top.length : 0);
        const parts = [names[index] ?? '', ...below.split('/')];
        for (let depth = 1; depth < parts.length; depth += 1) {
          const path = parts.slice(0, depth).join('/');
          if (!items.has(path)) items.set(path, { path, source: base, kind: 'folder', size: 0, mode: 0o777 });
        }
        items.set(parts.join('/'), { ...item, path: parts.join('/') });
      }
    }
    const shared = definition.batch?.from ?? definition.workdir?.trim();
    if (shared && !reachesWorkdir && !shared.includes('{run_dir}'))
      skipped.push(
        `whatever is in ${shared}, where the runs' files cannot be told apart. A pattern with {index} reaches them`,
      );
    if (items.size > 0) return { items: [...items.values()], skipped };
    throw failure(`No file of ${indices ? 'these runs' : 'any run'} matches ${pattern}.`, {
      hint: "The pattern starts in each run's folder. Try *.csv, **/*.png or {data_dir}{index}.*",
    });
  };
  const remote = new RemoteSource(shell);
  return { walk, read: (pieces) => remote.read(pieces) };
}
