import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { Cli } from '../support/cli';
import { manyNodes } from '../support/many-nodes';
import type { LAB } from './slurm';

/** Saves the Slurm lab as a cluster whose sinfo is a script that prints this many nodes. */
export async function addLargeCluster(cli: Cli, lab: typeof LAB, name: string, count: number) {
  const folder = mkdtempSync('/tmp/jobdeck-sinfo-');
  chmodSync(folder, 0o755);
  const answer = (script: string) => writeFileSync(`${folder}/sinfo`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  writeFileSync(`${folder}/nodes`, manyNodes(count));
  answer(`cat ${folder}/nodes`);
  const setup = `PATH=${folder}:$PATH`;
  await cli.json('cluster', 'add', name, '--ssh', lab.host, '--ssh-config', lab.sshConfig, '--setup', setup);
  return { answer, remove: () => rmSync(folder, { recursive: true }) };
}
