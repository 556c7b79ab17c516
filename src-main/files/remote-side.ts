import { randomBytes } from 'node:crypto';
import { quote, words } from '../connection/quote';
import { runForBytes, runForText, type Shell } from '../connection/shell';
import { baseName, childPath, parentPath } from '../contract/files';
import { failure } from '../contract/problem';
import { BLOCK_BYTES, isLastPiece, type Item, type Piece, type Sink, type Source } from './copy';
import { findScript, parseEntries } from './listing';

const SLOW_SECONDS = 300;
const CLEAN_UP = { everyMs: 3000, tries: 1200 };

/** Files on a cluster, to be downloaded. */
export class RemoteSource implements Source {
  constructor(private readonly shell: Shell) {}

  async walk(paths: string[]): Promise<{ items: Item[]; skipped: string[] }> {
    const items: Item[] = [];
    const skipped: string[] = [];
    for (const folder of new Set(paths.map(parentPath))) {
      const names = paths.filter((path) => parentPath(path) === folder).map((path) => `./${baseName(path)}`);
      const script = `cd ${quote(folder)} || exit\n${findScript(words(names), true)}`;
      const output = await runForText(this.shell, {
        label: 'Listing what to download',
        script,
        timeoutSeconds: SLOW_SECONDS,
      });
      for (const { name, kind, isLink, size, executable } of parseEntries(output)) {
        if (name.includes('\uFFFD')) skipped.push(`${name}: its name is not UTF-8`);
        else if (kind === 'other') skipped.push(`${name}: not a plain file`);
        else if (kind === 'folder' && isLink && name.includes('/')) skipped.push(`${name}: a link to a folder`);
        else items.push({ path: name, source: childPath(folder, name), kind, size: size ?? 0, executable });
      }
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

  async existing(items: Item[]): Promise<Item[]> {
    const lines = items.map(({ path }, place) => `[ ! -e ${this.at(path)} ] || echo ${place}`);
    const found = new Set((await this.run('Looking for files of the same names', lines)).split('\n'));
    return items.filter((_, place) => found.has(String(place)));
  }

  async makeFolders(items: Item[]): Promise<void> {
    if (items.length > 0)
      await this.run(
        'Making the folders',
        items.map(({ path }) => `[ -d ${this.at(path)} ] || mkdir ${this.at(path)}`),
      );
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
      lines.push(`part=${part}`, `${content} ${offset > 0 ? '>>' : '>'}"$part"`);
      if (isLastPiece(piece)) lines.push(`finish ${this.at(item.path)} ${item.size} ${item.executable ? '+x' : 'u+r'}`);
    }
    // A cut link ends the input early without any error, so the size decides.
    const finish = `finish() {
  [ ! -d "$1" ] || { echo "$1 is a folder there" >&2; exit 1; }
  [ $(($(wc -c <"$part"))) -eq "$2" ] || { rm -f "$part"; echo "$1 arrived incomplete" >&2; exit 1; }
  chmod "$3" "$part" && mv -f "$part" "$1"
}`;
    await this.run(`Uploading ${pieces[0]?.item.path ?? ''}`, [finish, `trap 'rm -f ${bundle}' EXIT`, ...lines], input);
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
