import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openApp, scratch, writeIn } from '../../support/fixtures';
import { open } from '../../support/this-computer';
import { workloadSuite } from '../../support/workload-suite';

workloadSuite(open);

test('the example pipeline runs, with the cluster and the sweeps given by name alone', async () => {
  const { cli, wait } = await open({ JOBDECK_CLUSTER: 'local' });
  for (const file of readdirSync('assets/examples/pipeline'))
    await cli.json('sweep', 'submit', `assets/examples/pipeline/${file}`);
  const { status, directory } = await wait('merge');
  expect([status, readFileSync(`${directory}/output/samples.csv`, 'utf8')]).toEqual([
    0,
    expect.stringMatching(/^heart,0\.(49|50)\d*\nkidney,0\.5[45]\d*\nliver,0\.(39|40)\d*\nlung,0\.4[45]\d*\n$/),
  ]);
  const watcher = cli.start('jobs', '--watch', '--json', '--expand');
  await expect.poll(() => watcher.seen.stdout).toBe('[]\n[]\n');
  watcher.child.kill('SIGINT');
  expect((await watcher.done).status).toBe(130);
});

test('a retry gives up after its count, and each attempt shows what it was given', async () => {
  const { cli, submit, wait } = await open();
  const { id } = await submit({ script: 'sleep 100', resources: { time: '1s' }, retry: { max: 2, time: '1.5x' } });
  expect((await wait(id)).runs).toMatchObject([{ state: 'timeout', attempts: 3 }]);
  const { api } = await openApp({ home: cli.home });
  expect((await api.listAttempts({ sweep: id, run: 0 })).map(({ resources }) => resources.time)).toEqual([
    '1s',
    '0:02',
    '0:03',
  ]);
});

test('a large sweep prints a summary and its failures, and only its status lists every run', async () => {
  const { cli, file } = await open();
  const path = file({
    script: '[ {index} != 7 ]',
    parameters: { n: { from: 1, to: 30 } },
    repeats: 2,
    pack: { runs: 30, parallel: 2 },
  });
  const linesOf = async (...args: string[]) => (await cli.run('sweep', ...args)).stdout.trimEnd().split('\n');
  expect(await linesOf('submit', path, '-c', 'local')).toHaveLength(4);
  expect((await linesOf('wait', 'suite')).slice(3, -1)).toEqual([
    expect.stringMatching(/^RUN +n +REPEAT +STATE/),
    expect.stringMatching(/^7 +4 +1 +failed/),
  ]);
  expect(await linesOf('status', 'suite')).toHaveLength(64);

  await cli.run('sweep', 'submit', file({ script: 'true' }), '-c', 'local');
  for (const [args, words] of [
    [['sweep', 'status', 'suite'], '2 sweeps are called "suite"'],
    [['jobs', '-c', 'local', '-c', 'local'], 'already given'],
    [['jobs'], 'Name the cluster with -c'],
  ] as const)
    expect(await cli.run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});

test('a packed job logs in for all its runs, which get all that the profile sets up', async () => {
  const HOME = scratch();
  const profile = `echo >>~/logins; shopt -s expand_aliases extglob; alias greet='echo hi'; twice() { echo $1$1; }
plain='a b'; export SHARED="x
y"; ulimit -Sn 333; umask 027; echo Welcome`;
  writeIn(HOME, '.bash_profile', profile);
  const { cli, submit, wait } = await open({ HOME });
  const script = 'greet $(twice {index}) "$plain" $SHARED $(ulimit -Sn) $(umask) $(bash -c "type -t twice") !(*.*|"")';
  const logOf = async (keys: object) => {
    const { id } = await wait((await submit({ script, repeats: 6, ...keys })).id);
    return (await cli.run('sweep', 'logs', id, '--run', '5')).stdout;
  };
  expect(await logOf({ pack: 6 })).toBe('hi 55 a b x y 333 0027 !(*.*|)\n');
  expect(readFileSync(`${HOME}/logins`, 'utf8').length).toBeLessThan(6);

  writeIn(HOME, '.bash_profile', 'exit 0');
  expect((await wait((await submit({ script, repeats: 2, pack: 2 })).id)).counts.failed).toBe(2);
});
