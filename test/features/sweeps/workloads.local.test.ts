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

test('a packed run takes its programs along when it ends, and no other run', async () => {
  const { submit, wait } = await open();
  const script = `case {index} in
0) (sleep 4; echo late >>{data_dir}writes) & ;;
1) trap '' TERM; kill 0 ;;
2) sleep 6 ;;
3) (trap '' TERM; sleep 9; echo slow >>{data_dir}writes) & wait ;;
esac`;
  const sweep = await submit({
    script,
    repeats: 4,
    pack: { runs: 4, parallel: 2 },
    resources: { time: '{= 30 - index * 9}s' },
  });
  const { runs } = await wait(sweep.id);
  expect(runs.map(({ state }) => state)).toEqual(['completed', 'completed', 'completed', 'timeout']);
  expect(readFileSync(`${sweep.directory}/data/writes`, 'utf8')).toBe('slow\n');
});

test('retries reach runs that were never submitted, also those of a third stage and after a killed retry', async () => {
  const { cli, submit, wait } = await open();
  const parameters = { n: [0, 1] };
  const after = (ids: string) => ({ parameters, after: { ids, each: 'n' } });
  await submit({ name: 'a', script: '[ {n}$JOBDECK_ATTEMPT != 11 ]', parameters });
  await wait('a');
  // It fails only once c's run is queued, which would otherwise stay unsent.
  const gate = scratch();
  const failsOnce = `[ {n}$JOBDECK_ATTEMPT != 11 ] || { until [ -e "${gate}/go" ]; do sleep 0.1; done; false; }`;
  await submit({ name: 'b', script: failsOnce, ...after('a') });
  await submit({ name: 'c', script: 'ls {b.run_dir}', ...after('b') });
  const statesOf = async (name: string) => (await wait(name)).runs.map(({ state }) => state);
  expect(await statesOf('c')).toEqual(['completed', 'unsent']);
  await cli.json('sweep', 'retry', 'a');
  writeIn(gate, 'go', '');
  expect(await statesOf('c')).toEqual(['completed', 'cancelled']);

  // A computer that knows only b retries it, as a process would that is killed before it comes to c.
  const { directory } = await wait('b');
  const other = await open();
  for (const folder of [(await wait('a')).directory, directory])
    await other.cli.json('sweep', 'adopt', folder, '-c', 'local');
  await other.cli.json('sweep', 'retry', 'b');
  await other.wait('b');
  await wait('b');
  expect(await statesOf('c')).toEqual(['completed', 'completed']);

  await cli.json('sweep', 'delete', 'b', '--yes');
  expect((await cli.run('sweep', 'retry', 'c', '--runs', '0')).stderr).toMatch(/names "b-\w+", which is no sweep/);
});
