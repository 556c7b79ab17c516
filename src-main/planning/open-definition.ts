import { basename, posix } from 'node:path';
import type { Cluster } from '../clusters/cluster';
import { quote } from '../connection/quote';
import { runForBytes } from '../connection/shell';
import { decodeText } from '../contract/decode-text';
import type { SweepDefinition } from '../contract/sweep-definition';
import { readUserFile } from '../storage/user-file';
import { definitionFromScript } from './from-script';
import { parseSweepFile, readSweepFile } from './sweep-file';

const MAX_BYTES = 16 * 2 ** 20;

/** Reads a sweep file, a batch script or a template, from this computer or from the cluster. */
export async function openDefinition(cluster: Cluster, path: string, remote: boolean): Promise<SweepDefinition> {
  const readRemote = async (name: string): Promise<string> => {
    const file = posix.resolve(posix.dirname(path), name);
    return decodeText(
      await runForBytes(cluster.link, {
        label: `Reading ${file}`,
        script: `head -c ${MAX_BYTES} <${quote(file)}`,
        bulk: true,
      }),
    );
  };
  if (/\.(ya?ml|json)$/i.test(path)) {
    return (await (remote ? parseSweepFile(path, await readRemote(path), readRemote) : readSweepFile(path))).definition;
  }
  const text = await (remote ? readRemote(path) : readUserFile(path, 'script'));
  return definitionFromScript(text, basename(path), (await cluster.scheduler()).batch);
}
