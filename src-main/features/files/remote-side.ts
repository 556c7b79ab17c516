import { randomBytes } from 'node:crypto';
import { quote, words } from '../../platform/connection/quote';
import { commandFailure, runForBytes, runForText, type Shell } from '../../platform/connection/shell';
import { baseName, childPath, parentPath } from '../../contract/files';
import { failure } from '../../contract/common';
import { BLOCK_BYTES, isLastPiece, type Existing, type Item, type Piece, type Sink, type Source } from './copy';
import { findScript, parseEntries, type FoundEntry } from './listing';
import { READ_ONLY_FUNCTION } from './look-up';

const SLOW_SECONDS = 300;
const CLEAN_UP = { everyMs: 3000, tries: 1200 };

/** `masked MODE` sets `$mode` to that, less the umask. */
const MASKED = `mask=$(umask)
masked() { mode=$(($1 & ~$mask)) && mode=$((mode >> 6))$((mode >> 3 & 7))$((mode & 7)); }`;

/**
 * `begin` and `finish NAME SIZE MODE` frame the writing of `$part`, which is private until then. A file that is replaced
 * keeps its mode and any link to it. A cut link ends the input early without any error.
 */
const UPLOAD_FUNCTIONS = `${MASKED}
umask 077
begin() { : >"$part"; }
finish() {
  [ $(($(wc -c <"$part"))) -eq "$2" ] || { rm -f "$part"; echo "$1 arrived incomplete" >&2; exit 1; }
  target=$1
  masked "$3"
  if [ -e "$1" ]; then
    [ ! -L "$1" ] || target=$(readlink -f "$1")
    chmod --reference="$target" "$part" 2>/dev/null || chmod "$(stat -f %Lp "$target")" "$part"
    case $mode in [1357]??) mode=u+x ;; *) mode=u+r ;; esac
  fi
  chmod "$mode" "$part" && mv -f "$part" "$target"
}`;

const octal = (mode: number): string => `0${mode.toString(8)}`;

/** The entries of a folder that can be copied. Why the others cannot is added to `skipped`. */
export function toItems(folder: string, entries: FoundEntry[], skipped: string[]): Item[] {
  return entries.flatMap(({ name, kind, isLink, size, mode }) => {
    if (name.includes('\uFFFD')) skipped.push(`${name}: its name is not UTF-8`);
    else if (kind === 'other') skipped.push(`${name}: not a plain file that you may read`);
    else if (kind === 'folder' && isLink && name.includes('/')) skipped.push(`${name}: a link to a folder`);
    else return { path: name, source: childPath(folder, name), kind, size: size ?? 0, mode };
    return [];
  });
}

/** Files on a cluster, to be downloaded. */
export class RemoteSource implements Source {
  constructor(private readonly shell: Shell) {}

  async walk(paths: string[]): Promise<{ items: Item[]; skipped: string[] }> {
    const items: Item[] = [];
    const skipped: string[] = [];
    for (const folder of new Set(paths.map(parentPath))) {
      const names = paths.filter((path) => parentPath(path) === folder).map((path) => `./${baseName(path)}`);
      const script = `cd ${quote(folder)} || exit\n${findScript(words(names), true)}`;
      const command = { label: 'Listing what to download', script, timeoutSeconds: SLOW_SECONDS };
      const outcome = await this.shell.run(command);
      if (outcome.stdout.length === 0) throw commandFailure(command, outcome);
      // What find could not enter is no reason to leave the rest.
      skipped.push(
        ...outcome.stderr
          .split('\n')
          .filter(Boolean)
          .map((line) => line.replace(/^find: /, '')),
      );
      for (const item of toItems(folder, parseEntries(outcome.stdout.toString()), skipped)) items.push(item);
    }
    return { items, skipped };
  }

  async read(pieces: Piece[]): Promise<Buffer> {
    const lines = pieces.flatMap(({ item, offset, length }) => {
      const seek = offset > 0 ? `dd bs=${BLOCK_BYTES} skip=${offset / BLOCK_BYTES} count=0 2>/dev/null; ` : '';
      return length > 0 ? `{ ${seek}head -c ${length}; } <${quote(item.source)} || exit` : [];
    });
    const label = `Downloading ${pieces[0]?.item.path ?? ''}`;
    const bytes = await runForBytes(this.shell, {
      label,
      script: lines.join('\n'),
      bulk: true,
      timeoutSeconds: SLOW_SECONDS,
    });
    if (bytes.length === pieces.reduce((sum, { length }) => sum + length, 0)) return bytes;
    throw failure(`${label} failed: a file became shorter meanwhile.`);
  }
}

/** A folder on a cluster, to upload into. */
export class RemoteSink implements Sink {
  private readonly partName = `.jobdeck-${randomBytes(6).toString('hex')}.part`;
  private unfinished: string[] = [];

  constructor(
    private readonly shell: Shell,
    private readonly folder: string,
  ) {}

  objectionTo(): null {
    return null;
  }

  async existing(items: Item[]): Promise<Map<Item, Existing>> {
    const look = `${READ_ONLY_FUNCTION}
look() {
  if [ -d "$1" ]; then echo folder; elif read_only "$1"; then echo read-only file
  elif [ -e "$1" ] || [ -L "$1" ]; then echo file; else echo; fi
}`;
    const output = await this.run('Looking for files of the same names', [
      look,
      ...items.map(({ path }) => `look ${this.at(path)}`),
    ]);
    const kinds = output.split('\n');
    return new Map(items.flatMap((item, index) => (kinds[index] ? [[item, kinds[index] as Existing]] : [])));
  }

  async makeFolders(items: Item[]): Promise<void> {
    if (items.length > 0)
      await this.run('Making the folders', [
        MASKED,
        ...items.map(
          ({ path, mode }) =>
            `masked ${octal(mode | 0o700)}; [ -d ${this.at(path)} ] || mkdir -m $mode ${this.at(path)}`,
        ),
      ]);
  }

  async write(pieces: Piece[], input: Buffer): Promise<void> {
    // Several files come as one, since a portable script cannot split its input without reading too far.
    const bundle = `./${this.partName}s`;
    const lines = pieces.length > 1 ? [`cat >${bundle}`] : [];
    let start = 0;
    this.unfinished = [bundle];
    for (const piece of pieces) {
      const { item, offset, length } = piece;
      const part = quote(childPath(parentPath(`./${item.path}`), this.partName));
      this.unfinished.push(part);
      const content =
        pieces.length === 1
          ? 'cat'
          : length > 0
            ? `tail -c +${start + 1} ${bundle} 2>/dev/null | head -c ${length}`
            : ':';
      start += length;
      lines.push(`part=${part}`, ...(offset === 0 ? ['begin'] : []), `${content} >>"$part"`);
      if (isLastPiece(piece)) lines.push(`finish ${this.at(item.path)} ${item.size} ${octal(item.mode | 0o400)}`);
    }
    await this.run(
      `Uploading ${pieces[0]?.item.path ?? ''}`,
      [UPLOAD_FUNCTIONS, `trap 'rm -f ${bundle}' EXIT`, ...lines],
      input,
    );
  }

  async discard(): Promise<void> {
    if (this.unfinished.length === 0) return;
    const remove = () => this.run('Removing the unfinished file', [`rm -f ${[...new Set(this.unfinished)].join(' ')}`]);
    const retryLater = (triesLeft: number): void => {
      if (triesLeft > 0)
        setTimeout(() => void remove().catch(() => retryLater(triesLeft - 1)), CLEAN_UP.everyMs).unref();
    };
    // After a cut, it has to wait for the link to come back.
    await remove().catch(() => retryLater(CLEAN_UP.tries));
  }

  /** The leading `./` keeps a name that starts with a dash from being an option. */
  private at(path: string): string {
    return quote(`./${path}`);
  }

  private run(label: string, lines: string[], input?: Buffer): Promise<string> {
    const script = ['set -e', `cd ${quote(this.folder)}`, ...lines].join('\n');
    return runForText(this.shell, { label, script, input, timeoutSeconds: SLOW_SECONDS });
  }
}
