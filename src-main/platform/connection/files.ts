import type { LogChunk } from '../../contract/jobs';
import { failure } from '../../contract/common';
import { quote, quotePath, words } from './quote';
import { runForBytes, runForText, type Shell } from './shell';

/** The script line that writes a text file. `printf` is built in, so thousands of these start no process. */
export function writeFileLine(path: string, content: string): string {
  return `printf %s ${quote(content)} >${quote(path)}`;
}

/** Runs these lines so that only the user can read what they make, which are `paths`. A default ACL overrules the umask. */
export const privately = (lines: string[], paths: string[]): string =>
  `(umask 077\n${lines.map((line) => `${line} || exit\n`).join('')}chmod go= ${words(paths)})`;

/** The absolute form of a folder as a user typed it, with `~` and variables as the cluster sees them. */
export async function resolveFolder(shell: Shell, typed: string): Promise<string> {
  const script = `folder=${quotePath(typed)} || exit
case $folder in /*) ;; *) folder=$HOME/$folder ;; esac
printf %s "$folder"`;
  const folder = await runForText(shell, { label: `Finding the folder ${typed}`, script });
  return folder.replace(/(?<=.)\/+$/, '');
}

/** Sets `nearest` to `file`, or to the closest folder above it that can be seen. A closed folder hides what it holds. */
export const NEAREST_EXISTING = `nearest=$file
until [ -e "$nearest" ] || [ "$nearest" = "\${nearest%/*}" ]; do nearest=\${nearest%/*}; done`;

const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** How many bytes at the end belong to a character that is not complete yet. */
function unfinishedBytes(bytes: Buffer): number {
  for (let back = 1; back <= 3; back += 1) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (isContinuation(byte)) continue;
    const length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
    return length > back ? back : 0;
  }
  return 0;
}

/**
 * Reads up to `limit` bytes of a growing text file, cut at whole characters. It reads the end of the file if `from` is
 * not given, or if the file has shrunk below it.
 */
export async function readText(shell: Shell, path: string, limit: number, from?: number): Promise<LogChunk> {
  const script = `file=${quote(path)} start=${from ?? -1}
${NEAREST_EXISTING}
[ -e "$file" ] || { [ ! -d "$nearest" ] || [ -x "$nearest" ] || printf 'closed %s' "$nearest"; exit 0; }
[ -f "$file" ] || { echo 0 0 && exit; }
[ -r "$file" ] || { printf 'closed %s' "$file" && exit; }
size=$(wc -c <"$file") || exit
if [ "$start" -lt 0 ] || [ "$start" -gt $((size)) ]; then start=$((size > ${limit} ? size - ${limit} : 0)); fi
echo $((size)) "$start"
[ "$start" -eq $((size)) ] || tail -c +$((start + 1)) <"$file" 2>/dev/null | head -c ${limit}`;
  const output = await runForBytes(shell, { label: `Reading ${path}`, script, bulk: true });
  const [, closed] = /^closed (.*)/s.exec(output.subarray(0, 8192).toString()) ?? [];
  if (closed !== undefined)
    throw failure(
      `You may not read ${path}.`,
      closed === path ? {} : { hint: `The folder ${closed} is closed to you.` },
    );
  const headerEnd = output.indexOf('\n');
  if (headerEnd < 0) return { path, exists: false, size: 0, start: 0, end: 0, text: '' };

  const [size = 0, offset = 0] = output.subarray(0, headerEnd).toString().split(' ').map(Number);
  const bytes = output.subarray(headerEnd + 1);
  let skipped = 0;
  while (offset > 0 && offset !== from && skipped < 3 && isContinuation(bytes[skipped])) skipped += 1;
  const length = bytes.length - unfinishedBytes(bytes);
  const text = bytes.subarray(skipped, length).toString();
  return {
    path,
    exists: true,
    size: Math.max(size, offset + length),
    start: offset + skipped,
    end: offset + length,
    text,
  };
}
