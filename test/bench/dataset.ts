// Opens a synthetic scheduler log of 400,000 jobs, beside pandas. Each opening is a whole process, from start to exit.
import { execFileSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { installPackages } from '../../scripts/system-packages.js';
import { createApp } from '../../src-main/app';
import { apiOver } from '../../src-main/contract/api/bridge';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { syntheticJobs, writeTables } from '../support/synthetic-dataset';
import { median, timed } from '../support/timing';

const JOBS = 400_000;
/** Only loads the file and counts its states. Jobdeck also decodes every row and saves an index. */
const PANDAS = 'import sys, pandas; print(pandas.read_csv(sys.argv[1]).state.value_counts())';

export default async function run() {
  installPackages(['python3-pandas']);
  const [folder, cli] = [newFolder(), new Cli(newFolder())];
  const app = await createApp({ home: cli.home, resident: false });
  try {
    writeTables(folder, syntheticJobs(JOBS));
    const log = join(folder, 'slurm-log.csv');
    const open = async () => {
      if ((await cli.json('dataset', folder)).jobs !== JOBS) throw new Error('Some jobs are missing.');
    };
    const api = apiOver(app);
    const location = { cluster: 'local', folder };
    const page = (offset: number) => () =>
      api.listDatasetJobs({
        ...location,
        filter: {},
        sort: { key: 'waitSeconds', descending: true },
        offset,
        limit: 1000,
      });
    const forget = () => rmSync(join(cli.home, 'cache'), { recursive: true, force: true });
    const cases: [string, () => Promise<unknown>, (() => unknown)?][] = [
      ['pandas read_csv', async () => execFileSync('/usr/bin/python3', ['-c', PANDAS, log])],
      ['jobdeck dataset, first time', open, forget],
      ['jobdeck dataset, again', open],
      ['in the app: reopening', () => api.openDataset(location)],
      ['in the app: the first page of a new order', page(0)],
      ['in the app: its last page', page(JOBS - 1000)],
      ['in the app: the charts of a filter', () => api.measureDataset({ ...location, filter: { gpu: true } })],
    ];
    const rows = [];
    for (const [what, work, prepare] of cases) {
      const measure = () => {
        prepare?.();
        return timed(work);
      };
      rows.push({ what, 'median of 3, ms': Math.round(await median(3, measure)) });
    }
    console.log(`${JOBS} synthetic jobs, ${Math.round(statSync(log).size / 1e6)} MB`);
    console.table(rows);
  } finally {
    await app.close();
    await Promise.all([folder, cli.home].map(removeFolder));
  }
}
