import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Option, type Command } from 'commander';
import type { CallInput } from '../../contract/api/calls';
import { formatBytes, inputError, isoMinute, JobdeckError, plural } from '../../contract/common';
import {
  baseName,
  childPath,
  deletionWarnings,
  describeContents,
  parentPath,
  type Changes,
  type FoundPath,
  type Transfer,
} from '../../contract/files';
import { missingPath } from '../../features/files/look-up';
import { fromFolder } from '../../platform/storage/user-file';
import { clusterCommand } from './command';
import { note, print, printProblem, printTable, shortList, showProgress, warn } from './output';
import { interruptibly, ReportedFailure, withSession, type Session } from './session';
import { confirm } from './terminal-prompts';

interface Options {
  cluster: string;
  replace?: boolean;
  skipExisting?: boolean;
  yes?: boolean;
}

type FileAction = (session: Session, cluster: string, paths: string[], options: Options) => Promise<void>;

function existingPath({ path, kind }: FoundPath): string {
  if (kind === null) throw missingPath(path);
  return path;
}

async function findLocal(given: string): Promise<FoundPath> {
  if (given === '') throw inputError('A path cannot be empty.');
  const path = fromFolder('.', given);
  const info = await stat(path).catch(() => null);
  return { path, kind: info && (info.isDirectory() ? 'folder' : 'file') };
}

async function findRemote({ api }: Session, cluster: string, given: string): Promise<FoundPath> {
  const [found] = await api.findPaths({ cluster, paths: [given] });
  return found ?? { path: given, kind: null };
}

/** As with `cp`: things go into a target that is a folder, and one thing alone can take the target's name. */
function isNewName({ path, kind }: FoundPath, given: string, count: number): boolean {
  if (kind !== 'folder' && (count > 1 || given.endsWith('/'))) throw inputError(`There is no folder ${path}.`);
  return kind !== 'folder';
}

async function confirmReplacing(names: string[], count: number, hint: string): Promise<void> {
  const question = `${count === 1 ? `${names.join()} exists` : `${count} files exist (${shortList(names)})`} already.`;
  if (!(await confirm(`${question} Replace ${count === 1 ? 'it' : 'them'}?`, hint)))
    throw inputError('Nothing was replaced.', { hint });
}

function reportFailures(verb: string, { failed }: Changes): void {
  for (const { path, reason } of failed) printProblem({ kind: 'failed', message: `${verb} ${path} failed: ${reason}` });
  if (failed.length > 0) throw new ReportedFailure();
}

const list: FileAction = async (session, cluster, [given = '~']) => {
  const found = await findRemote(session, cluster, given);
  const [path, isFolder] = [existingPath(found), found.kind === 'folder'];
  const folder = await session.api.listFolder({ cluster, path: isFolder ? path : parentPath(path) });
  const entries = folder.entries
    .filter(({ name }) => isFolder || name === baseName(path))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => ({ ...entry, path: childPath(folder.path, entry.name) }));
  const rows = entries.map(({ name, kind, isLink, size, modifiedAt }) => [
    isLink ? `link to ${kind}` : kind,
    size === null ? null : formatBytes(size),
    modifiedAt === null ? null : isoMinute(modifiedAt),
    name,
  ]);
  session.show(entries, () => printTable(['KIND', 'SIZE', 'MODIFIED', 'NAME'], rows));
};

async function endOf({ api, subscribe }: Session, { id }: Transfer, signal: AbortSignal): Promise<Transfer> {
  // Closing the session cancels the transfer, and removes its unfinished file.
  return new Promise((resolve, reject) => {
    const follow = (transfers: Transfer[]): void => {
      const now = transfers.find((one) => one.id === id);
      if (now?.state === 'running')
        showProgress(now.doneBytes, now.totalBytes, `${formatBytes(now.doneBytes)} of ${formatBytes(now.totalBytes)}`);
      else if (now) resolve(now);
    };
    signal.addEventListener('abort', reject);
    subscribe((event) => event.type === 'transfers' && follow(event.transfers));
    api.listTransfers({}).then(follow, reject);
  });
}

async function transfer(session: Session, request: CallInput<'startTransfer'>, options: Options): Promise<void> {
  const existing = options.replace ? 'replace' : options.skipExisting ? 'skip' : 'ask';
  const start = await session.api.startTransfer({ ...request, existing });
  if ('conflicts' in start) {
    await confirmReplacing(start.conflicts, start.conflictCount, 'Add --replace or --skip-existing.');
    return transfer(session, request, { ...options, replace: true });
  }
  const ended = await interruptibly((signal) => endOf(session, start.transfer, signal));
  const { to, files, totalBytes: bytes, skipped, problem } = ended;
  if (problem) throw JobdeckError.from(problem);
  warn(skipped.map((why) => `Left out: ${why}`));
  const verb = request.direction === 'upload' ? 'Uploaded' : 'Downloaded';
  session.show({ to, files, bytes, skipped }, () =>
    print(`${verb} ${plural(files, 'file')} (${formatBytes(bytes)}) into ${to}`),
  );
  if (skipped.length > 0) throw new ReportedFailure();
}

const get: FileAction = async (session, cluster, paths, options) => {
  const [given, local = ''] = [paths.slice(0, -1), paths.at(-1)];
  const sources: string[] = [];
  for (const path of (await session.api.findPaths({ cluster, paths: given })).map(existingPath))
    sources.push(/\/\.\.?$/.test(path) ? (await session.api.listFolder({ cluster, path })).path : path);
  const target = await findLocal(local);
  const place = isNewName(target, local, given.length)
    ? { to: dirname(target.path), name: basename(target.path) }
    : { to: target.path };
  if ((await findLocal(place.to)).kind !== 'folder') throw inputError(`There is no folder ${place.to}.`);
  await transfer(session, { cluster, direction: 'download', sources, ...place }, options);
};

const put: FileAction = async (session, cluster, paths, options) => {
  const [given, remote = ''] = [paths.slice(0, -1), paths.at(-1)];
  const sources = (await Promise.all(given.map(findLocal))).map(existingPath);
  const target = await findRemote(session, cluster, remote);
  const place = isNewName(target, remote, given.length)
    ? { to: parentPath(target.path), name: baseName(target.path) }
    : { to: target.path };
  if ((await findRemote(session, cluster, place.to)).kind !== 'folder')
    throw inputError(`There is no folder ${place.to}.`);
  await transfer(session, { cluster, direction: 'upload', sources, ...place }, options);
};

const move: FileAction = async (session, cluster, paths, options) => {
  const [source = '', given = ''] = paths;
  const from = existingPath(await findRemote(session, cluster, source));
  const target = await findRemote(session, cluster, given);
  const to = isNewName(target, given, 1) ? target.path : childPath(target.path, baseName(from));
  const outcome = await session.api.movePaths({ cluster, moves: [{ from, to }], replace: options.replace });
  if ('conflicts' in outcome) {
    await confirmReplacing(outcome.conflicts, 1, 'Add --replace.');
    return move(session, cluster, paths, { ...options, replace: true });
  }
  reportFailures('Moving', outcome);
  session.show({ from, to }, () => print(`Moved ${from} to ${to}`));
};

const remove: FileAction = async (session, cluster, given, { yes }) => {
  const { api } = session;
  const paths = (await api.findPaths({ cluster, paths: given })).map(existingPath);
  const contents = await api.measurePaths({ cluster, paths });
  if (!yes && paths.length > 1) note(paths.join('\n'));
  warn(deletionWarnings(contents));
  const what = paths.length > 1 ? `these ${paths.length}` : paths.join();
  const isWanted = yes ?? (await confirm(`Delete ${what} for good: ${describeContents(contents)}?`));
  const changes = isWanted ? await api.deletePaths({ cluster, paths }) : { done: [], failed: [] };
  const { done: deleted, failed } = changes;
  session.show({ deleted, failed }, () => {
    if (failed.length === 0) print(isWanted ? `Deleted ${describeContents(contents)}.` : 'Nothing was deleted.');
    else for (const path of deleted) print(`Deleted ${path}`);
  });
  reportFailures('Deleting', changes);
};

export function addFileCommands(program: Command): void {
  const add = (usage: string, description: string, action: FileAction): Command => {
    const command = clusterCommand(program, usage, description);
    return command.action(() =>
      withSession(program, async (session) => {
        const options = command.opts<Options>();
        await action(session, await session.connect(options.cluster), command.args, options);
      }),
    );
  };
  const replacing = (command: Command): Command => command.option('--replace', 'replace files that exist');
  const copying = (command: Command, usage: string): Command =>
    replacing(command)
      .usage(`[options] ${usage}`)
      .addOption(new Option('--skip-existing', 'leave files that exist as they are').conflicts('replace'));

  add('ls [path]', 'list a folder on the cluster (default: home)', list);
  copying(add('get <path> <local...>', 'download files and folders', get), '<path...> <local>');
  copying(add('put <local> <path...>', 'upload files and folders', put), '<local...> <path>');
  replacing(add('mv <from> <to>', 'rename or move a file or folder on the cluster', move));
  add('rm <path...>', 'delete files and folders on the cluster', remove).option('--yes', 'do not ask');
}
