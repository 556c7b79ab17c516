import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, posix, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Shell } from '../../../platform/connection/shell';
import { decodeText } from '../../../contract/decode-text';
import type { LocalFile, SnapshotSize } from '../../../contract/sweeps';
import { fieldError } from '../../../contract/common';
import { copy, type Item } from '../../files/copy';
import { LocalSource } from '../../files/local-side';
import { RemoteSink } from '../../files/remote-side';

export interface Snapshot {
  items: Item[];
  size: SnapshotSize;
}

const exists = (path: string): Promise<boolean> => stat(path).then(Boolean, () => false);

/** The `.gitignore` files that bear on what is below one named folder. */
class IgnoreRules {
  private readonly byFolder = new Map<string, Promise<Ignore | null>>();

  private constructor(
    private readonly named: string,
    /** The top of its git repository, or the folder itself. */
    private readonly top: string,
  ) {}

  static async around(named: string, sweepFolder: string): Promise<IgnoreRules> {
    for (let folder = named; ; folder = dirname(folder)) {
      if (await exists(join(folder, '.git'))) return new IgnoreRules(named, folder);
      if (folder === dirname(folder)) return new IgnoreRules(named, sweepFolder);
    }
  }

  /** As in git, the nearest file that has a word on a path decides. */
  async ignores(path: string, isFolder: boolean): Promise<boolean> {
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      const rules = await this.rulesIn(folder);
      const from = (target: string): string => relative(folder, target).split(sep).join('/');
      // A folder that the user named goes along even if it is ignored as a whole.
      const isOverruled = folder.length < this.named.length && rules?.ignores(`${from(this.named)}/`);
      const verdict = isOverruled ? undefined : rules?.test(from(path) + (isFolder ? '/' : ''));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder.length <= this.top.length) return false;
    }
  }

  private rulesIn(folder: string): Promise<Ignore | null> {
    const rules =
      this.byFolder.get(folder) ??
      readFile(join(folder, '.gitignore')).then(
        (bytes) => ignore({ ignorecase: false, allowRelativePaths: true }).add(decodeText(bytes)),
        () => null,
      );
    this.byFolder.set(folder, rules);
    return rules;
  }
}

/** Lists the local files that go along with a sweep. */
export async function listSnapshot(files: LocalFile[]): Promise<Snapshot> {
  const items = new Map<string, Item>();
  const skipped: string[] = [];
  const ignoredPaths: string[] = [];
  for (const [index, { path, as }] of files.entries()) {
    const field = `files.${index}`;
    const name = posix.normalize(as ?? basename(path)).replace(/\/$/, '');
    if (!isAbsolute(path)) throw fieldError(field, `must be a whole path, not "${path}".`);
    if (/^(\/|\.\.(\/|$)|$)/.test(name)) throw fieldError(`${field}.as`, 'must be a path within the snapshot.');
    if (!(await exists(path))) throw fieldError(field, `names ${path}, which does not exist on this computer.`);

    const base = name === '.' ? path : name.split('/').reduce((folder) => dirname(folder), path);
    const rules = await IgnoreRules.around(join(path, '.'), base);
    const found = await new LocalSource(async (source, isFolder) => {
      const isIgnored = basename(source) !== '.git' && (await rules.ignores(source, isFolder));
      if (isIgnored) ignoredPaths.push(posix.join(name, ...relative(path, source).split(sep), isFolder ? '/' : ''));
      return !isIgnored && basename(source) !== '.git';
    }).walk([path]);
    skipped.push(...found.skipped);
    name
      .split('/')
      .slice(0, -1)
      .forEach((_, depth, parts) => {
        const parent = parts.slice(0, depth + 1).join('/');
        if (!items.has(parent)) items.set(parent, { path: parent, source: path, kind: 'folder', size: 0, mode: 0o777 });
      });
    for (const item of found.items) {
      const target = posix.join(name, item.path.slice(basename(path).length));
      const earlier = items.get(target);
      if (earlier && earlier.source !== item.source && [earlier.kind, item.kind].includes('file')) {
        throw fieldError(field, `would put ${item.source} in the place of ${earlier.source}.`);
      }
      items.set(target, { ...item, path: target });
    }
  }
  const plain = [...items.values()].filter(({ kind }) => kind === 'file');
  const bytes = plain.reduce((sum, { size }) => sum + size, 0);
  const size = { files: plain.length, bytes, ignored: ignoredPaths.length, ignoredPaths, skipped };
  return { items: [...items.values()], size };
}

/** `folder` must exist. */
export async function uploadSnapshot(
  shell: Shell,
  { items }: Snapshot,
  folder: string,
  onProgress: (doneBytes: number) => void,
): Promise<void> {
  let done = 0;
  onProgress(done);
  await copy(items, new LocalSource(), new RemoteSink(shell, folder), new AbortController().signal, (count) =>
    onProgress((done += count)),
  );
}
