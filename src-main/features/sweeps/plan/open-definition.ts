import { basename, posix } from 'node:path';
import type { Cluster } from '../../clusters/cluster';
import { resolveFolder } from '../../../platform/connection/files';
import { quote } from '../../../platform/connection/quote';
import { runForBytes } from '../../../platform/connection/shell';
import { decodeText } from '../../../contract/decode-text';
import type { SweepDefinition } from '../../../contract/sweeps';
import { readUserFile } from '../../../platform/storage/user-file';
import { batchScriptOf, definitionFromScript, isTemplate } from './from-script';
import { parseSweepFile, readSweepFile } from './sweep-file';

const MAX_BYTES = 16 * 2 ** 20;

async function readRemote({ link }: Cluster, file: string): Promise<string> {
  const script = `head -c ${MAX_BYTES} <${quote(file)}`;
  return decodeText(await runForBytes(link, { label: `Reading ${file}`, script, bulk: true }));
}

/** A remote path may start from home, or with `~`. */
export async function openScript(cluster: Cluster, typed: string, remote: boolean): Promise<SweepDefinition> {
  const path = remote ? await resolveFolder(cluster.link, typed) : typed;
  const text = await (remote ? readRemote(cluster, path) : readUserFile(path, 'script'));
  // On this computer, a local file is the cluster's own.
  return batchScriptOf(
    text,
    basename(path),
    remote || !cluster.profile.ssh ? { path, ...(!remote && { from: '~' }) } : {},
  );
}

/** Reads a sweep file, a batch script or a template, from this computer or from the cluster. */
export async function openDefinition(cluster: Cluster, path: string, remote: boolean): Promise<SweepDefinition> {
  if (/\.(ya?ml|json)$/i.test(path)) {
    const read = (name: string): Promise<string> => readRemote(cluster, posix.resolve(posix.dirname(path), name));
    return (await (remote ? parseSweepFile(path, await read(path), read) : readSweepFile(path))).definition;
  }
  const opened = await openScript(cluster, path, remote);
  if (!isTemplate(opened.script, basename(path))) return opened;
  const template = definitionFromScript(opened.script, basename(path), (await cluster.scheduler()).batch);
  // A script on the cluster is as a rule submitted from its own folder.
  return remote ? { workdir: posix.dirname(path), ...template } : template;
}
