// What 1,000 runs of a 500-file project leave on the disk, beside runs that share one folder and a plain copy each.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { timed } from '../support/timing';

const [RUNS, FILES] = [1000, 500];
const used = (folder: string, unit: string) => parseInt(execFileSync('du', ['-s', unit, folder], { encoding: 'utf8' }));
const row = (way: string, folder: string, times = 1) => ({
  way,
  inodes: used(folder, '--inodes') * times,
  MiB: Math.round((used(folder, '-k') * times) / 1024),
});

export default async function run() {
  const cli = new Cli(newFolder());
  const project = `${cli.home}/project`;
  for (let file = 0; file < FILES; file += 1) {
    mkdirSync(`${project}/part${file % 20}`, { recursive: true });
    writeFileSync(`${project}/part${file % 20}/${file}.py`, `# ${file}\n`.repeat(1500));
  }
  const rows: object[] = [row('a plain copy each', project, RUNS)];
  try {
    for (const [way, workdir] of [['one shared folder', '{files_dir}'], ['a copy each, pruned']]) {
      const files = [{ path: project, as: '.' }];
      const definition = {
        name: 'bench',
        script: '#!/bin/sh\necho >out-{index}',
        repeats: RUNS,
        files,
        workdir,
        telemetry: false,
      };
      writeFileSync(`${cli.home}/sweep.json`, JSON.stringify(definition));
      const { id, directory } = await cli.json('sweep', 'submit', `${cli.home}/sweep.json`, '-c', 'local');
      const milliseconds = await timed(() => cli.json('sweep', 'wait', id));
      rows.push({ ...row(way, directory), 'seconds for all runs': Math.round(milliseconds / 1000) });
    }
    console.table(rows);
  } finally {
    await removeFolder(cli.home);
  }
}
