import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cluster } from '../../clusters/cluster';
import { quote, words } from '../../../platform/connection/quote';
import { runForText } from '../../../platform/connection/shell';
import { childPath } from '../../../contract/files';
import { inputError } from '../../../contract/common';
import { findScript, parseEntries } from '../../files/listing';
import { findPath, type FoundPath } from '../files/local-file';

/** What a dataset's folder holds just now. A partial download lacks some of it. */
export interface DatasetFolder {
  cluster: Cluster;
  path: string;
  log: FoundPath | null;
  tres: FoundPath | null;
  labels: FoundPath | null;
  nodeData: FoundPath | null;
  /** `cpu`, `gpu` and the folders in them. A folder's time changes when a file comes or goes. */
  subfolders: { name: string; modifiedAt: number | null }[];
}

const LOG_NAMES = ['slurm-log.csv', 'scheduler-log.csv'];
const HPCA_NAMES = ['scheduler_data.csv', 'dcgm.csv', 'nvidia_smi.csv'];
const SERIES_FOLDERS = ['cpu', 'gpu'];

export const pathIn = ({ cluster, path }: Pick<DatasetFolder, 'cluster' | 'path'>, name: string): string =>
  cluster.profile.ssh ? childPath(path, name) : join(path, name);

/** The names in some folders of a dataset, each with its folder before it. */
export async function namesIn(folder: Pick<DatasetFolder, 'cluster' | 'path'>, names: string[]): Promise<string[]> {
  if (!folder.cluster.profile.ssh) {
    const list = async (name: string) => (await readdir(pathIn(folder, name))).map((file) => `${name}/${file}`);
    return (await Promise.all(names.map(list))).flat();
  }
  // Only names are asked for, since a parallel file system is slow to tell more.
  const script = `cd ${quote(folder.path)} && find -H ${words(names)} -mindepth 1 -maxdepth 1`;
  const command = { label: `Listing ${folder.path}`, script, bulk: true, timeoutSeconds: 300 };
  return (await runForText(folder.cluster.link, command)).split('\n').filter(Boolean);
}

async function subfoldersOf(cluster: Cluster, path: string, tops: string[]): Promise<DatasetFolder['subfolders']> {
  if (tops.length === 0) return [];
  if (cluster.profile.ssh) {
    // A final slash follows a link, and matches folders only.
    const script = `cd ${quote(path)} || exit
set --
for name in ${tops.map((top) => `./${top}/ ./${top}/*/`).join(' ')}; do [ ! -d "$name" ] || set -- "$@" "\${name%/}"; done
[ $# -gt 0 ] || exit 0
${findScript('"$@" -maxdepth 0', false)}`;
    const entries = parseEntries(await runForText(cluster.link, { label: `Looking at ${path}`, script }));
    return entries.map(({ name, modifiedAt }) => ({ name, modifiedAt }));
  }
  const folders = async (names: string[]) => {
    const found = await Promise.all(names.map((name) => stat(join(path, name)).catch(() => null)));
    return names.flatMap((name, index) =>
      found[index]?.isDirectory() ? { name, modifiedAt: found[index].mtimeMs } : [],
    );
  };
  const outer = await folders(tops);
  const inner = await namesIn(
    { cluster, path },
    outer.map(({ name }) => name),
  );
  return [...outer, ...(await folders(inner.filter((name) => !/\.csv(\.gz)?$/i.test(name)).sort()))];
}

function otherKind(path: string, names: string[]) {
  const hpca = names.filter((name) => HPCA_NAMES.includes(name.toLowerCase()));
  if (hpca.length > 0)
    return inputError(`${path} holds the 2022 HPCA release of the MIT Supercloud data (${hpca.join(', ')}).`, {
      hint: 'Its files have other columns and no job folders. Jobdeck reads release 202201, which has slurm-log.csv.',
    });
  let hint = `A dataset has ${LOG_NAMES.join(' or ')}, node-data.csv, or the folders cpu and gpu.`;
  if (names.includes('202201')) hint = 'Open the folder 202201 inside it.';
  else if (/[/\\][cg]pu([/\\]\d+)?$/.test(path)) hint = 'Open the folder that holds cpu and gpu, or a single file.';
  const content = names.length === 0 ? 'is empty' : 'is not in the layout of the MIT Supercloud Dataset';
  return inputError(`The folder ${path} ${content}.`, { hint });
}

/** Looks at a folder without reading a file, and refuses one of another kind by name. */
export async function surveyFolder(cluster: Cluster, typed: string): Promise<DatasetFolder> {
  const { path, isFolder } = await findPath(cluster, typed);
  if (!isFolder)
    throw inputError(`${path} is a file, and a dataset is a folder.`, { hint: 'Name the folder that holds it.' });
  const names = (await namesIn({ cluster, path }, ['.'])).map((name) => name.slice('./'.length));
  const find = (...wanted: string[]) => {
    const [name] = wanted
      .flatMap((plain) => [plain, `${plain}.gz`])
      .flatMap((spelling) => names.filter((name) => name.toLowerCase() === spelling));
    return name === undefined ? null : findPath(cluster, pathIn({ cluster, path }, name));
  };
  const tops = SERIES_FOLDERS.filter((name) => names.includes(name));
  const folder = {
    cluster,
    path,
    log: await find(...LOG_NAMES),
    tres: await find('tres-mapping.txt'),
    labels: await find('labelled_jobids.csv'),
    nodeData: await find('node-data.csv'),
    subfolders: await subfoldersOf(cluster, path, tops),
  };
  if (!folder.log && !folder.nodeData && folder.subfolders.length === 0) throw otherKind(path, names);
  return folder;
}
