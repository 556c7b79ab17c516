import { quote, words } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import { baseName, parentPath, type Changes, type Contents, type Move, type MoveOutcome } from '../../contract/files';
import { chunks, failure, inputError } from '../../contract/common';
import { foldersAbove, requireRemovable, type SweepFolders } from './guard';
import { lookUp, READ_ONLY_FUNCTION } from './look-up';

const PATHS_PER_PROCESS = 100;
/** A move to another file system copies everything. */
const SLOW_SECONDS = 24 * 3600;
const EXISTS_FUNCTION = 'exists() { [ -e "$1" ] || [ -L "$1" ]; }';
/** `attempt COMMAND...` prints why it failed, if it did, and a NUL. */
const ATTEMPT_FUNCTION = `attempt() {
  why=$("$@" 2>&1 </dev/null) && printf '\\0' || printf '%.2000s\\0' "\${why:-it failed}"
}`;

/** Runs a script that prints one such record for each path. */
async function attemptEach(shell: Shell, label: string, paths: string[], lines: string[]): Promise<Changes> {
  const script = [EXISTS_FUNCTION, ATTEMPT_FUNCTION, ...lines].join('\n');
  const reasons = (await runForText(shell, { label, script, timeoutSeconds: SLOW_SECONDS })).split('\0');
  return {
    done: paths.filter((_, index) => !reasons[index]),
    failed: paths.flatMap((path, index) => {
      const reason = reasons[index]?.split(/\n?^(?:rm|mv): /m).find(Boolean);
      return reason ? { path, reason } : [];
    }),
  };
}

/** The paths that may go, less those that another one holds. */
async function outermost(shell: Shell, known: SweepFolders, given: string[]) {
  const { reals, sweeps } = await requireRemovable(shell, known, await lookUp(shell, given));
  const paths = [...reals].flatMap(([real, path]) => (foldersAbove(real).some((one) => reals.has(one)) ? [] : path));
  return { paths, sweeps };
}

export async function measurePaths(shell: Shell, known: SweepFolders, given: string[]): Promise<Contents> {
  const { paths, sweeps } = await outermost(shell, known, given);
  const script = `unset BLOCK_SIZE LS_BLOCK_SIZE
{
${chunks(paths, PATHS_PER_PROCESS)
  .map((some) => `find ${words(some)} -exec ls -ldnq {} + 2>/dev/null || echo '?'`)
  .join('\n')}
} | LC_ALL=C awk '/^\\?/ { unread = 1; next } /^d/ { folders++; next } /^l/ { links++; next }
  { files++ } /^-/ { bytes += $5 } /^-.-/ { locked++ }
  END { printf "%d %d %d %.0f %d %d", files, folders, links, bytes, locked, unread }'`;
  const output = await runForText(shell, { label: 'Counting the files', script, timeoutSeconds: SLOW_SECONDS });
  const [files = 0, folders = 0, links = 0, bytes = 0, readOnlyFiles = 0, unread] = output.split(' ').map(Number);
  return { files, folders, links, bytes, readOnlyFiles, isPartial: unread === 1, sweeps };
}

export async function deletePaths(shell: Shell, known: SweepFolders, given: string[]): Promise<Changes> {
  // A path that leads through a link goes before that link.
  const paths = (await outermost(shell, known, given)).paths.sort((a, b) => b.length - a.length);
  return attemptEach(shell, 'Deleting', paths, [
    ...chunks(paths, PATHS_PER_PROCESS).map((some) => `rm -rf ${words(some)} 2>/dev/null`),
    // What is left is tried again by itself, for its own reason.
    `check() { if exists "$1"; then attempt rm -rf "$1"; else printf '\\0'; fi; }`,
    ...paths.map((path) => `check ${quote(path)}`),
  ]);
}

/** `move FROM TO MAY_REPLACE` looks again, since the target may have come meanwhile. */
const MOVE_FUNCTION = `${READ_ONLY_FUNCTION}
move() {
  if exists "$2"; then
    [ "$3" = true ] && [ ! -d "$2" ] || { echo "$2 exists already"; return 1; }
    [ -L "$2" ] || ! read_only "$2" || { echo "$2 is read-only"; return 1; }
    [ ! -L "$1" ] || [ ! "$1" -ef "$2" ] || { echo "it is a link to $2"; return 1; }
  fi
  mv -f "$1" "$2"
}`;

/** Only a file replaces a file, and only with `replace`. A mistake in any move stops all before the first. */
export async function movePaths(
  shell: Shell,
  known: SweepFolders,
  moves: Move[],
  replace: boolean,
): Promise<MoveOutcome> {
  const paths = moves.map(({ from }) => from);
  const places = await lookUp(shell, [...paths, ...moves.map(({ to }) => to)]);
  const [sources, targets] = [places.slice(0, moves.length), places.slice(moves.length)];
  await requireRemovable(shell, known, [...sources, ...targets.filter(({ kind }) => kind && kind !== 'folder')]);
  const taken = new Set<string>();
  for (const [index, { path, kind, real }] of targets.entries()) {
    const source = sources[index];
    if (!source?.real) continue;
    if (real === null) throw inputError(`There is no folder ${parentPath(path)} that you may enter.`);
    if (real === source.real) throw inputError(`${source.path} is there already.`);
    if (foldersAbove(real).includes(source.real)) throw inputError(`${source.path} cannot be moved into itself.`);
    if (taken.has(real)) throw inputError(`Two of them would become ${path}.`);
    if (kind === 'folder' || (kind !== null && source.kind === 'folder'))
      throw failure(`There is a ${kind === 'folder' ? kind : 'file'} ${path} already.`, {
        hint: `Only a file can replace a file. Choose another name, or delete that ${baseName(path)} first.`,
      });
    taken.add(real);
  }
  const conflicts = targets.flatMap(({ path, kind }) => (kind === null ? [] : path));
  if (conflicts.length > 0 && !replace) return { conflicts };
  return attemptEach(shell, 'Moving', paths, [
    MOVE_FUNCTION,
    ...moves.map(({ from, to }) => `attempt move ${words([from, to, String(replace)])}`),
  ]);
}

export async function makeFile(shell: Shell, path: string): Promise<void> {
  const script = `${EXISTS_FUNCTION}
! exists ${quote(path)} || { echo 'that name is taken' >&2; exit 1; }
(set -C && printf '' >${quote(path)})`;
  await runForText(shell, { label: 'Making the file', script });
}
