import { cpSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onLab } from '../../lab/slurm';
import { writeIn } from '../../support/fixtures';
import { ROOT } from '../../support/paths';
import { openLab } from '../../support/slurm-profile';

/** As the first release left it after a trial run that failed, less its wrapper. Never edit it: add another. */
const FIXTURE = `${ROOT}test/fixtures/slurm-sweep-1`;
const ID = 'kept-qfyttt';

test('a sweep that a release sent to Slurm opens, goes on, is retried and is extended', async () => {
  const { cli, root, file, wait, statesOf, logOf } = await openLab();
  const record = readFileSync(`${FIXTURE}/${ID}.json`, 'utf8');
  writeIn(cli.home, `sweeps/${ID}.json`, record.replaceAll('@ROOT@', root));
  const copy = `${root}/fixture`;
  cpSync(`${FIXTURE}/${ID}`, copy, { recursive: true });
  onLab(`cp -r ${copy} ${root}/${ID}; grep -rl @ROOT@ ${root}/${ID} | xargs sed -i 's#@ROOT@#${root}#g'`);
  rmSync(copy, { recursive: true });

  expect(await statesOf(ID)).toEqual(['failed', 'unsent', 'unsent']);
  await cli.json('sweep', 'resume', ID);
  await cli.json('sweep', 'retry', ID);
  const { definition } = JSON.parse(readFileSync(`${root}/${ID}/sweep.json`, 'utf8'));
  await cli.json('sweep', 'extend', ID, file({ script: definition.script, parameters: { n: [1, 2, 3, 4] } }));
  const { status, runs } = await wait(ID);
  expect([status, runs.map(({ attempts }) => attempts)]).toEqual([0, [2, 1, 1, 1]]);
  for (const { index, jobId } of runs) expect(await logOf(jobId)).toBe(`n=${index + 1}\n`);
  expect(await logOf('27_0')).toBe('n=1\n');
});
