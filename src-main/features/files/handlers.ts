import type { Handlers } from '../../contract/api/calls';
import type { FILE_CALLS } from '../../contract/api/files';
import type { ClusterRegistry } from '../clusters/registry';
import { deletePaths, makeFile, measurePaths, movePaths } from './changes';
import type { SweepFolders } from './guard';
import { listFolder, makeFolder } from './listing';
import { findPaths } from './look-up';
import { readTextFile, writeTextFile } from './text-files';
import type { Transfers } from './transfers';

export function fileHandlers(
  clusters: ClusterRegistry,
  transfers: Transfers,
  sweepsOn: (cluster: string) => SweepFolders,
): Handlers<typeof FILE_CALLS> {
  const linkOf = (cluster: string) => clusters.get(cluster).link;
  return {
    listFolder: ({ cluster, path, typed }) => listFolder(linkOf(cluster), path, typed),
    makeFolder: ({ cluster, path }) => makeFolder(linkOf(cluster), path),
    makeFile: ({ cluster, path }) => makeFile(linkOf(cluster), path),
    findPaths: ({ cluster, paths }) => findPaths(linkOf(cluster), paths),
    measurePaths: ({ cluster, paths }) => measurePaths(linkOf(cluster), sweepsOn(cluster), paths),
    deletePaths: ({ cluster, paths }) => deletePaths(linkOf(cluster), sweepsOn(cluster), paths),
    movePaths: ({ cluster, moves, replace }) => movePaths(linkOf(cluster), sweepsOn(cluster), moves, replace),
    readFile: ({ cluster, path }) => readTextFile(linkOf(cluster), path),
    writeFile: ({ cluster, path, text, stamp }) => writeTextFile(linkOf(cluster), path, text, stamp),
    startTransfer: (request) => transfers.start(linkOf(request.cluster), request),
    listTransfers: () => transfers.list(),
    stopTransfer: ({ id }) => transfers.stop(id),
  };
}
