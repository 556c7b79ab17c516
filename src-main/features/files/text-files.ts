import { quote } from '../../platform/connection/quote';
import { commandFailure, runForBytes, type Shell } from '../../platform/connection/shell';
import type { TextFile } from '../../contract/files';
import { formatBytes, inputError } from '../../contract/common';

const MAX_EDIT_BYTES = 2 * 2 ** 20;
const CHANGED = 9;

function readOnlyReason(bytes: Buffer, size: number, writable: boolean): string | null {
  if (bytes.includes(0)) return 'This is not a text file. Download it to open it.';
  if (size > MAX_EDIT_BYTES)
    return `Only the first ${formatBytes(MAX_EDIT_BYTES)} are shown, and a larger file cannot be edited here.`;
  if (!Buffer.from(bytes.toString()).equals(bytes)) return 'It is not in UTF-8, so saving it here would damage it.';
  return writable ? null : 'You may not change this file.';
}

export async function readTextFile(shell: Shell, path: string): Promise<TextFile> {
  // The stamp is taken first: if the file changes in between, saving is refused, which is the safe side.
  const script = `file=${quote(path)}
[ -f "$file" ] || { echo 'there is no such file' >&2; exit 1; }
size=$(wc -c <"$file") || exit
writable=no && [ -w "$file" ] && writable=yes
echo $((size)) $writable "$([ $((size)) -gt ${MAX_EDIT_BYTES} ] || cksum <"$file")"
head -c ${MAX_EDIT_BYTES} <"$file"`;
  const output = await runForBytes(shell, { label: `Reading ${path}`, script, bulk: true });
  const headerEnd = output.indexOf('\n');
  const [size, writable, ...stamp] = output.subarray(0, headerEnd).toString().split(' ');
  const bytes = output.subarray(headerEnd + 1);
  return {
    text: bytes.includes(0) ? '' : bytes.toString(),
    size: Number(size),
    readOnlyReason: readOnlyReason(bytes, Number(size), writable === 'yes'),
    stamp: stamp.join(' '),
  };
}

/**
 * Replaces a file in one step, keeping its mode and any link to it. Where that would change its owner or part it from
 * its other names, or its folder is read-only, it is overwritten once the text has arrived whole. Gives its new stamp.
 */
export async function writeTextFile(shell: Shell, path: string, text: string, stamp: string | null): Promise<string> {
  const input = Buffer.from(text);
  const script = `file=${quote(path)}
[ ! -L "$file" ] || file=$(readlink -f "$file") || exit
${stamp === null ? '' : `[ "$(cksum <"$file")" = ${quote(stamp)} ] || exit ${CHANGED}`}
if [ ! -e "$file" ] || { [ -O "$file" ] && [ -w "\${file%/*}/" ] && [ -z "$(find "$file" -links +1)" ]; }; then
  part=\${file%/*}/.jobdeck-$$.part
  [ ! -e "$file" ] || cp -p "$file" "$part" || exit
  replace() { mv -f "$part" "$file"; }
else
  part=$(mktemp) || exit
  cut_to() { dd if=/dev/null of="$file" bs=1 seek="$1" 2>/dev/null; }
  # The file first grows to its new size, so that a full disk leaves the old text.
  replace() {
    [ -e "$file" ] || printf '' >"$file" || return
    size=$(($(wc -c <"$file")))
    tail -c +$((size + 1)) "$part" >>"$file" || { cut_to $size; return 1; }
    cat "$part" 1<>"$file" && cut_to ${input.length}
  }
fi
trap 'rm -f "$part"' EXIT
cat >"$part" && [ $(($(wc -c <"$part"))) -eq ${input.length} ] && replace && cksum <"$file"`;
  const command = { label: `Saving ${path}`, script, input };
  const outcome = await shell.run(command);
  if (outcome.exitCode === CHANGED) throw inputError(`${path} has changed since you opened it.`, { field: 'stamp' });
  if (outcome.exitCode !== 0) throw commandFailure(command, outcome);
  return outcome.stdout.toString().trim();
}
