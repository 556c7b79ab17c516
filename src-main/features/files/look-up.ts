import { quote, quotePath } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import { baseName, childPath, parentPath, type FoundPath } from '../../contract/files';
import { inputError } from '../../contract/common';

/** `read_only PATH`. Root may write to anything, so there the mode decides. */
export const READ_ONLY_FUNCTION = `user=$(id -u)
read_only() {
  [ -e "$1" ] || return
  [ ! -w "$1" ] || { [ "$user" = 0 ] && [ -z "$(find -H "$1" -prune \\( -perm -200 -o -perm -020 -o -perm -002 \\))" ]; }
}`;

export interface Place extends FoundPath {
  /** With the links among its folders resolved, but not the last name. Null if its folder cannot be entered. */
  real: string | null;
}

/** What is at each of these absolute paths. */
export async function lookUp(shell: Shell, paths: string[]): Promise<Place[]> {
  const script = `look() {
  kind=
  if [ -d "$1" ]; then kind=folder; elif [ -f "$1" ]; then kind=file; elif [ -e "$1" ] || [ -L "$1" ]; then kind=other; fi
  cd -P "$2" 2>/dev/null && printf '%s\\0' "$kind" "$PWD" || printf '\\0\\0'
}
${paths.map((path) => `look ${quote(path)} ${quote(parentPath(path))}`).join('\n')}`;
  const fields = (await runForText(shell, { label: 'Looking for the files', script, timeoutSeconds: 300 })).split('\0');
  return paths.map((path, index) => {
    const [kind, folder] = [fields[2 * index], fields[2 * index + 1]];
    const name = baseName(path);
    return {
      path,
      kind: kind ? (kind as Place['kind']) : null,
      real: !folder ? null : name === '.' ? folder : childPath(folder, name),
    };
  });
}

export const missingPath = (path: string): Error =>
  inputError(`There is no file or folder ${path}.`, {
    hint: path.includes('\uFFFD') ? 'A name that is not UTF-8 can only be changed in a terminal.' : undefined,
  });

/** Looks up paths from a command line. They start at home, and only a leading `~` or `$NAME/` is expanded. */
export async function findPaths(shell: Shell, given: string[]): Promise<FoundPath[]> {
  if (given.includes('')) throw inputError('A path cannot be empty.');
  const lines = given.map((path) => {
    const start = /^(~(?=\/|$)|\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\})(?=\/))/.exec(path)?.[0] ?? '';
    return `absolute ${quotePath(start)}${quote(path.slice(start.length))}`;
  });
  const script = `absolute() { case $1 in /*) printf '%s\\0' "$1" ;; *) printf '%s\\0' "$HOME/$1" ;; esac; }
${lines.join('\n')}`;
  const paths = (await runForText(shell, { label: 'Finding the paths', script })).split('\0').slice(0, -1);
  const tidy = paths.map((path) => path.replace(/\/(\.?\/)+/g, '/').replace(/(?<=[^])\/$/, ''));
  return (await lookUp(shell, tidy)).map(({ path, kind }) => ({ path, kind }));
}
