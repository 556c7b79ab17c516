import { expect, test } from 'vitest';
import { Cli } from '../../support/cli';
import { scratch } from '../../support/fixtures';
import { writeCpuFiles, writeSyntheticDataset } from '../../support/synthetic-dataset';
import { newSshd } from '../../support/ssh-harness';

test('a dataset on a cluster reads as it does here, and a new file is noticed', async () => {
  const sshd = await newSshd().start();
  const cli = new Cli(scratch());
  await cli.json('cluster', 'add', 'box', '--ssh', 'box', '--ssh-config', sshd.clientConfig(), '--scheduler', 'pool');
  const folder = sshd.path("bash/a user's data");
  const { jobs } = writeSyntheticDataset(folder, 200);
  for (const command of [
    ['dataset', folder],
    ['telemetry', folder, '--job', jobs[1].id],
  ])
    expect(await cli.json(...command, '-c', 'box')).toEqual(await cli.json(...command));
  writeCpuFiles(folder, { ...jobs[0], id: jobs[50].id });
  expect(await cli.json('dataset', "~/a user's data", '-c', 'box')).toMatchObject({ jobs: 200, jobsWithCpuFiles: 4 });
});
