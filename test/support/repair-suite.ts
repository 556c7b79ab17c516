import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openApp, scratch, writeIn } from './fixtures';
import { sweepTools, type Target } from './scheduler-suite';
import { AWAIT_GO } from './workloads';

const statesIn = ({ runs }) => runs.map(({ state }) => state);

/** Repairing, extending and chaining sweeps, which every scheduler must do. */
export function repairSuite(open: () => Promise<Target>) {
  const start = async () => {
    const target = await open();
    return { ...target, ...sweepTools(target) };
  };

  test('a retry sends only what failed, with corrected files, and the first attempt keeps its script and logs', async () => {
    const { cli, file, submit, wait, on } = await start();
    writeIn(cli.home, 'src/check.sh', 'echo "try=1 n=$1"; [ $1 != 2 ]');
    const definition = { script: 'sh src/check.sh {n}', parameters: { n: [1, 2] }, files: ['src'] };
    const first = await wait((await submit(definition)).id);
    expect(statesIn(first)).toEqual(['completed', 'failed']);

    writeIn(cli.home, 'src/check.sh', 'echo "try=2 n=$1"');
    const corrected = file({ ...definition, script: `${definition.script} # corrected` });
    const retries = await Promise.all(
      [1, 2].map(() => cli.start('sweep', 'retry', first.id, '--file', corrected, '--time', '7').done),
    );
    expect(retries.map(({ status }) => status)).toContain(0);
    const { status, runs } = await wait(first.id);
    expect([status, runs[0]]).toEqual([0, first.runs[0]]);
    expect(runs[1]).toMatchObject({ attempts: 2, directory: first.runs[1].directory });
    expect(await cli.json('sweep', 'submissions', first.id)).toMatchObject([
      { runs: [0, 1] },
      { runs: [1], outcome: 'queued' },
    ]);
    expect((await on('logs', first.runs[1].jobId)).stdout).toBe('try=1 n=2\n');
    expect((await on('logs', runs[1].jobId)).stdout).toBe('try=2 n=2\n');
    expect(await cli.json('sweep', 'results', first.id)).toMatchObject([
      { n: '1', try: 1 },
      { n: '2', try: 2 },
    ]);

    const { api } = await openApp({ home: cli.home });
    const scripts = await Promise.all([1, 2].map((attempt) => api.readRunScript({ sweep: first.id, run: 1, attempt })));
    expect(scripts.map((script) => script.includes('# corrected'))).toEqual([false, true]);
    expect(readFileSync(`${first.directory}/files/src/check.sh`, 'utf8')).toContain('try=1');
  });

  test('runs that write the same names in their files or to one log do not touch each other, and get their secrets', async () => {
    const { cli, submit, wait } = await start();
    writeIn(cli.home, 'src/model.txt', '');
    vi.stubEnv('SUITE_TOKEN', '7');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { id } = await submit({
      script: `#SBATCH -o ../../../run.log\n#OAR -O ../../../run.log\necho {n} >>src/model.txt; sleep 1; echo model=$(cat src/model.txt) token=$SUITE_TOKEN`,
      parameters: { n: [1, 2, 3] },
      files: ['src'],
      secrets: ['SUITE_TOKEN'],
    });
    await wait(id);
    expect(await cli.json('sweep', 'results', id)).toMatchObject([1, 2, 3].map((model) => ({ model, token: 7 })));
  });

  test('one run is tried first, values are added later, and another computer adopts it all', async () => {
    const { cli, cluster, file, wait } = await start();
    const definition = { script: 'echo square=$(({n} * {n}))', parameters: { n: [2, 3] } };
    const { id } = await cli.json('sweep', 'submit', file(definition), '-c', cluster, '--trial');
    expect(await wait(id)).toMatchObject({ status: 1, counts: { completed: 1, unsent: 1 }, holdup: { kind: 'trial' } });
    await cli.json('sweep', 'resume', id);
    await cli.json('sweep', 'extend', id, file({ ...definition, parameters: { n: [1, 2, 3] } }));
    const { status, runs, directory } = await wait(id);
    expect([status, ...runs.map((run) => [run.parameters.n, run.attempts])]).toEqual([0, ['2', 1], ['3', 1], ['1', 1]]);

    await cli.json('sweep', 'delete', id, '--keep-folder', '--yes');
    expect(await cli.json('sweep', 'list')).toEqual([]);
    expect((await cli.json('sweep', 'adopt', directory, '-c', cluster)).runs).toEqual(runs);
    const to = scratch();
    expect(await cli.json('sweep', 'fetch', id, 'stdout.*', '--to', to, '--runs', '1-2')).toMatchObject({ files: 2 });
    expect(readFileSync(`${to}/n=3/stdout.log`, 'utf8')).toBe('square=9\n');
  });

  test('the first failure keeps the rest from starting, with no client running', async () => {
    const { cli, submit, jobs, wait } = await start();
    const { id } = await submit({
      script: '[ {index} != 1 ]',
      parameters: { minutes: [5, 6] },
      repeats: 3,
      resources: { time: '{minutes}' },
      maxConcurrent: 1,
      stopOnFailure: true,
    });
    await expect.poll(() => jobs(), { interval: 1000 }).toEqual([]);
    const { runs } = await wait(id);
    expect(statesIn({ runs })).toEqual(['completed', 'failed', ...Array(4).fill('cancelled')]);
    expect(runs.slice(2).map(({ reason }) => reason)).toEqual(Array(4).fill('Not started, since run 1 failed'));
    await cli.json('sweep', 'retry', id, '--runs', '4');
    expect((await wait(id)).runs[4]).toMatchObject({ state: 'completed', attempts: 1 });
  });

  test('a sweep waits for another, and is cancelled if that does not complete', async () => {
    const { cli, cluster, file, submit, until, go, wait } = await start();
    const first = await submit({ script: AWAIT_GO, repeats: 2 });
    const onEnd = await submit({ script: 'true', after: { ids: first.id, until: 'ended' } });
    const onSuccess = await submit({ script: 'true', after: first.id });
    const onOne = await submit({ script: 'true', after: first.runs[0].jobId });
    await until(first.id, ['running', 'running']);
    go(first.runs[0]);
    expect((await wait(onOne.id)).status).toBe(0);
    await until(onEnd.id, ['pending']);
    await cli.json('sweep', 'cancel', first.id, '--runs', '1');
    expect(statesIn(await wait(first.id))).toEqual(['completed', 'cancelled']);
    expect((await wait(onEnd.id)).status).toBe(0);
    await until(onSuccess.id, ['cancelled']);
    expect(await cli.run('sweep', 'submit', file({ script: 'true', after: first.id }), '-c', cluster)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('1 run of that did not'),
    });
  });
}
