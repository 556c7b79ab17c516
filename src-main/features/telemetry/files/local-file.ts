import { access, constants, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { Cluster } from '../../clusters/cluster';
import { resolveFolder } from '../../../platform/connection/files';
import { quote } from '../../../platform/connection/quote';
import { runForText } from '../../../platform/connection/shell';
import { baseName } from '../../../contract/files';
import { errorCode, inputError } from '../../../contract/common';
import { copy } from '../../files/copy';
import { LocalSink } from '../../files/local-side';
import { RemoteSource } from '../../files/remote-side';
import { cancellable, type Loading } from '../loading';
import type { FileCache } from './file-cache';

/** A file or folder as it is now, here or on a cluster. */
export interface FoundPath {
  path: string;
  name: string;
  isFolder: boolean;
  size: number;
  /** For a cache's key: it changes with the file. */
  identity: string;
}

/** A file that this computer can read. Its `name` and `identity` are those of the original. */
export type LocalFile = Omit<FoundPath, 'isFolder'>;

const missing = (path: string) => inputError(`There is no file or folder ${path}.`, { field: 'path' });
const forbidden = (path: string) => inputError(`You may not read ${path}.`, { field: 'path' });
const special = (path: string) =>
  inputError(`${path} is not a plain file.`, { field: 'path', hint: 'Save its content to a file, and open that.' });

async function findHere(typed: string): Promise<FoundPath> {
  const expanded = typed
    .replace(/^~(?=$|[/\\])/, homedir)
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) => {
      return process.env[bare ?? braced ?? ''] ?? whole;
    });
  // A path from a dialog is meant as it is, whatever its characters.
  for (const path of new Set([resolve(typed), resolve(expanded)])) {
    try {
      await access(path, constants.R_OK);
    } catch (error) {
      if (errorCode(error) === 'EACCES') throw forbidden(path);
      continue;
    }
    const info = await stat(path);
    if (!info.isFile() && !info.isDirectory()) throw special(path);
    const identity = JSON.stringify([path, info.size, info.mtimeMs, info.ctimeMs]);
    return { path, name: basename(path), isFolder: info.isDirectory(), size: info.size, identity };
  }
  throw missing(resolve(expanded));
}

async function findThere({ link, profile }: Cluster, typed: string): Promise<FoundPath> {
  const look = async (path: string) => {
    const script = `path=${quote(path)}
if [ ! -e "$path" ]; then echo missing; elif [ ! -r "$path" ]; then echo forbidden
elif [ -d "$path" ]; then echo folder 0; elif [ ! -f "$path" ]; then echo special
else stat -L -c 'file %s %y %z' "$path" 2>/dev/null || stat -L -f 'file %z %m %c' "$path"; fi`;
    const answer = (await runForText(link, { label: `Looking at ${path}`, script })).trim();
    const [kind, size] = answer.split(' ');
    return { path, kind, size: Number(size), answer };
  };
  const literal = typed.startsWith('/') ? await look(typed.replace(/(?<=.)\/+$/, '')) : null;
  const { path, kind, size, answer } =
    literal && literal.kind !== 'missing' ? literal : await look(await resolveFolder(link, typed));
  if (kind === 'missing') throw missing(path);
  if (kind === 'forbidden') throw forbidden(path);
  if (kind === 'special') throw special(path);
  const identity = JSON.stringify([profile.id, profile.ssh?.host, path, answer]);
  return { path, name: baseName(path), isFolder: kind === 'folder', size, identity };
}

/** Expands `~` and variables. On this computer a relative path starts at the working folder. */
export function findPath(cluster: Cluster, typed: string): Promise<FoundPath> {
  return cluster.profile.ssh ? findThere(cluster, typed) : findHere(typed);
}

/** The file itself if it is on this computer, else a copy in the cache of its first `size` bytes. */
export async function makeLocal(
  cluster: Cluster,
  found: FoundPath,
  cache: FileCache,
  loading: Loading,
): Promise<LocalFile> {
  const { path, name, size, identity } = found;
  if (found.isFolder) throw inputError(`${path} is a folder, not a file.`, { field: 'path' });
  if (!cluster.profile.ssh) return found;
  const mirror = await cache.obtain(['mirror', identity, size], (folder) => {
    const item = { path: 'content', source: path, kind: 'file', size, mode: 0o600 } as const;
    let done = 0;
    return cancellable(loading, () =>
      copy([item], new RemoteSource(cluster.link), new LocalSink(folder), loading.signal, (count) => {
        loading.report(`Downloading ${name}`, (done += count) / size);
      }),
    );
  });
  return { path: join(mirror, 'content'), name, size, identity };
}
