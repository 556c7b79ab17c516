import type { Handlers } from '../../contract/api/calls';
import type { FILE_CALLS } from '../../contract/api/files';
import type { ClusterRegistry } from '../clusters/registry';
import { listFolder, makeFolder } from './listing';
import { readTextFile, writeTextFile } from './text-files';
import type { Transfers } from './transfers';

export function fileHandlers(clusters: ClusterRegistry, transfers: Transfers): Handlers<typeof FILE_CALLS> {
  const linkOf = (cluster: string) => clusters.get(cluster).link;
  return {
    listFolder: ({ cluster, path, typed }) => listFolder(linkOf(cluster), path, typed),
    makeFolder: ({ cluster, path }) => makeFolder(linkOf(cluster), path),
    readFile: ({ cluster, path }) => readTextFile(linkOf(cluster), path),
    writeFile: ({ cluster, path, text, stamp }) => writeTextFile(linkOf(cluster), path, text, stamp),
    startTransfer: (request) => transfers.start(linkOf(request.cluster), request),
    listTransfers: () => transfers.list(),
    stopTransfer: ({ id }) => transfers.stop(id),
  };
}
