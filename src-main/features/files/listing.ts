import { resolveFolder } from '../../platform/connection/files';
import { quote } from '../../platform/connection/quote';
import { commandFailure, runForText, type Shell } from '../../platform/connection/shell';
import { baseName, parentPath, type FileEntry, type Folder } from '../../contract/files';
import { lookUp } from './look-up';

export interface FoundEntry extends FileEntry {
  mode: number;
}

/** Each entry ends in a NUL, the one character that no name can hold. */
const GNU_FORMAT = quote('%y %Y %s %T@ %m %p\\0');
/** The same from any find, though slower and without times. */
const PORTABLE = quote(`for path; do
  own=f kind=o size=- mode=644
  [ ! -L "$path" ] || own=l
  if [ -d "$path" ]; then kind=d; elif [ -f "$path" ] && [ -r "$path" ]; then kind=f size=$(($(wc -c <"$path") + 0)); fi
  [ ! -x "$path" ] || mode=755
  case $(ls -ldL "$path" 2>/dev/null) in ????------*) mode=\${mode%??}00 ;; esac
  printf '%s %s %s - %s %s\\0' $own $kind $size $mode "$path"
done`);

/** A script that describes what `find -H` visits from these arguments. For copying, a link to a file counts as that file, and an
 * unreadable file as none. */
export function findScript(findArguments: string, forCopying: boolean): string {
  const links = forCopying
    ? `-xtype f ! -readable -printf 'f o - - 0 %p\\0' -o -type l -xtype f -exec find -L {} -printf ${GNU_FORMAT} \\; -o `
    : '';
  return `if find . -maxdepth 0 -printf '' 2>/dev/null; then
  find -H ${findArguments} \\( ${links}-printf ${GNU_FORMAT} \\)
else
  find -H ${findArguments} -exec sh -c ${PORTABLE} sh {} +
fi`;
}

/** The entries that such a script printed, each named by its path below the folder that it ran in. */
export function parseEntries(output: string): FoundEntry[] {
  return output.split('\0').flatMap((record) => {
    const [, own, type, size = '', time = '', mode = '', name] =
      /^(\S) (\S) (\S+) (\S+) (\d+) \.\/([^]+)$/.exec(record) ?? [];
    if (name === undefined) return [];
    const kind = type === 'd' ? 'folder' : type === 'f' ? 'file' : 'other';
    // GNU find gives a link's own size, and the portable script that of its target.
    const hasSize = kind === 'file' && (own !== 'l' || time === '-');
    const modifiedAt = time === '-' ? null : Math.floor(Number(time));
    return {
      name,
      kind,
      isLink: own === 'l',
      size: hasSize ? Number(size) : null,
      modifiedAt,
      mode: parseInt(mode, 8) & 0o777,
    };
  });
}

async function listTyped(shell: Shell, typed: string): Promise<Folder> {
  // A pasted path may hold a `$` or end in a space.
  let [place] = typed.startsWith('/') ? await lookUp(shell, [typed]) : [];
  if (!place?.kind) [place] = await lookUp(shell, [await resolveFolder(shell, typed.trim() || '~')]);
  const { path = typed, kind = null } = place ?? {};
  if (kind === null || kind === 'folder') return listFolder(shell, path, false);
  return { ...(await listFolder(shell, parentPath(path), false)), file: baseName(path) };
}

export async function listFolder(shell: Shell, wanted: string, typed: boolean): Promise<Folder> {
  if (typed) return listTyped(shell, wanted);
  const script = `folder=${quote(wanted)}
[ -d "$folder" ] || { echo 'there is no such folder' >&2; exit 1; }
[ -r "$folder" ] && cd "$folder" 2>/dev/null || { echo 'you may not read it' >&2; exit 1; }
printf '%s\\0' "$PWD"
${findScript('. -mindepth 1 -maxdepth 1', false)}`;
  const command = { label: `Opening ${wanted}`, script, timeoutSeconds: 120 };
  const outcome = await shell.run(command);
  const output = outcome.stdout.toString();
  // An entry that vanishes meanwhile makes find complain, and is no reason to hide the others.
  if (!output.includes('\0')) throw commandFailure(command, outcome);
  const entries = parseEntries(output.slice(output.indexOf('\0') + 1)).map(({ mode: _mode, ...entry }) => entry);
  return { path: output.slice(0, output.indexOf('\0')), entries };
}

export async function makeFolder(shell: Shell, path: string): Promise<void> {
  await runForText(shell, { label: 'Making the folder', script: `mkdir ${quote(path)}` });
}
