import { randomBytes } from 'node:crypto';
import {
  access,
  appendFile,
  chmod,
  constants,
  lstat,
  mkdir,
  open,
  readdir,
  realpath,
  rm,
  stat,
} from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { failure } from '../../contract/common';
import { renameWithRetries } from '../../platform/storage/rename';
import { modeOf } from './local-mode';
import { isLastPiece, type Existing, type Item, type Piece, type Sink, type Source } from './copy';

/** Files on this computer, to be uploaded. */
export class LocalSource implements Source {
  /** `wants` can leave out what is below the given paths. */
  constructor(private readonly wants?: (source: string, isFolder: boolean) => Promise<boolean>) {}

  async walk(paths: string[]): Promise<{ items: Item[]; skipped: string[] }> {
    const items: Item[] = [];
    const skipped: string[] = [];
    const visit = async (source: string, path: string): Promise<void> => {
      const isNested = path.includes('/');
      const info = isNested ? await stat(source).catch(() => null) : await stat(source);
      if (isNested && (await this.wants?.(source, info?.isDirectory() ?? false)) === false) return;
      if (
        info &&
        !(await access(source, constants.R_OK).then(
          () => true,
          () => false,
        ))
      ) {
        skipped.push(`${path}: you may not read it`);
      } else if (info?.isFile()) {
        items.push({ path, source, kind: 'file', size: info.size, mode: await modeOf(source, info) });
      } else if (!info?.isDirectory()) {
        skipped.push(`${path}: not a plain file`);
      } else if (isNested && (await lstat(source)).isSymbolicLink()) {
        skipped.push(`${path}: a link to a folder`);
      } else {
        items.push({ path, source, kind: 'folder', size: 0, mode: await modeOf(source, info) });
        for (const name of await readdir(source)) await visit(join(source, name), `${path}/${name}`);
      }
    };
    for (const source of paths) await visit(source, basename(source));
    return { items, skipped };
  }

  async read(pieces: Piece[]): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(pieces.reduce((sum, { length }) => sum + length, 0));
    let filled = 0;
    for (const { item, offset, length } of pieces) {
      const file = await open(item.source);
      const { bytesRead } = await file.read(bytes, filled, length, offset).finally(() => file.close());
      if (bytesRead < length) throw failure(`${item.source} became shorter during the upload.`);
      filled += length;
    }
    return bytes;
  }
}

/** Why a path from the other side cannot be a path below a local folder; null if it can. */
export function objectionTo(path: string, platform = process.platform): string | null {
  const names = path.split('/');
  if (names.some((name) => ['', '.', '..'].includes(name))) return 'its path leads out of the folder';
  // eslint-disable-next-line no-control-regex -- Windows allows no control character in a name
  const notOnWindows = /[\x00-\x1f\\:*?"<>|]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
  return platform === 'win32' && names.some((name) => notOnWindows.test(name)) ? 'Windows cannot store its name' : null;
}

/** A folder on this computer, to download into. Nothing is written outside it, whatever the other side says. */
export class LocalSink implements Sink {
  readonly objectionTo = (path: string): string | null => objectionTo(path);
  private readonly partName = `.jobdeck-${randomBytes(6).toString('hex')}.part`;
  private unfinished: string | null = null;

  constructor(private readonly folder: string) {}

  async existing(items: Item[]): Promise<Map<Item, Existing>> {
    if (!(await stat(this.folder).catch(() => null))?.isDirectory())
      throw failure(`There is no folder ${this.folder}.`);
    const found = new Map<Item, Existing>();
    for (const item of items) {
      const path = join(this.folder, item.path);
      const info = await stat(path).catch(() => lstat(path).catch(() => null));
      if (!info) continue;
      // Root may write to anything, so there the mode decides.
      const isReadOnly =
        !(info.mode & 0o222) ||
        (await access(path, constants.W_OK).then(
          () => false,
          () => info.isFile(),
        ));
      found.set(item, info.isDirectory() ? 'folder' : isReadOnly ? 'read-only file' : 'file');
    }
    return found;
  }

  async makeFolders(items: Item[]): Promise<void> {
    for (const { path, mode } of items) await mkdir(await this.inside(path), { recursive: true, mode: mode | 0o700 });
  }

  async write(pieces: Piece[], bytes: Buffer): Promise<void> {
    let start = 0;
    for (const piece of pieces) {
      const target = await this.inside(piece.item.path);
      this.unfinished = join(dirname(target), this.partName);
      // A file that is replaced keeps its mode. It may be private, so its successor is until then.
      const replaced = await stat(target).catch(() => null);
      const mode = replaced ? 0o600 : piece.item.mode | 0o600;
      await appendFile(this.unfinished, bytes.subarray(start, start + piece.length), { mode });
      start += piece.length;
      if (!isLastPiece(piece)) continue;
      if (replaced) await chmod(this.unfinished, replaced.mode & 0o777);
      await renameWithRetries(this.unfinished, target);
    }
  }

  async discard(): Promise<void> {
    if (this.unfinished !== null) await rm(this.unfinished, { force: true });
  }

  /** A link that is in the folder already could lead elsewhere. */
  private async inside(path: string): Promise<string> {
    const target = join(this.folder, path);
    const [root, parent] = await Promise.all([realpath(this.folder), realpath(dirname(target))]);
    if (parent !== root && (!parent.startsWith(root) || relative(root, parent).split(sep)[0] === '..')) {
      throw failure(`${path} was not written: ${dirname(target)} is a link that leads out of ${this.folder}.`);
    }
    return target;
  }
}
