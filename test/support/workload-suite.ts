import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sweepTools, type Target } from './scheduler-suite';
import { AWAIT_GO } from './workloads';

const statesIn = ({ runs }) => runs.map(({ state }) => state);

/** Packing, stages and automatic retries, on any scheduler. */
export function workloadSuite(open: () => Promise<Target>) {
  const start = async () => {
    const target = await open();
    return { ...target, ...sweepTools(target) };
  };

  test('packed runs share jobs, and each keeps its own state, log, time limit, cancel and retry', async () => {
    const { cli, submit, wait, statesOf } = await start();
    const script = `echo "value={= n * 1.5}"; echo {n} >>{data_dir}starts
case {n}$JOBDECK_ATTEMPT in 11) echo broken >&2; exit 3 ;; 21) sleep 100 ;; esac`;
    const { id, runs, directory } = await submit({
      name: 'packed',
      script,
      parameters: { n: { from: 0, to: 6 } },
      resources: { time: '0:00:06' },
      pack: { runs: 4, parallel: 2 },
    });
    expect(new Set(runs.map(({ jobId }) => jobId)).size).toBe(2);
    const ended = await wait('packed');
    expect(ended.runs.map(({ state, exitCode }) => `${state} ${state === 'timeout' || exitCode}`)).toEqual([
      ...['completed 0', 'failed 3', 'timeout true'],
      ...Array(4).fill('completed 0'),
    ]);
    const logOf = async (...args: string[]) => (await cli.run('sweep', 'logs', 'packed', '--run', ...args)).stdout;
    expect([await logOf('3'), await logOf('1', '--stderr'), await logOf('3', '--stderr')]).toEqual([
      'value=4.5\n',
      'broken\n',
      '',
    ]);
    expect(readdirSync(runs[3].directory).length + 1).toBeLessThanOrEqual(4);

    await cli.json('sweep', 'retry', id);
    expect([(await wait(id)).status, await logOf('1', '--stderr')]).toEqual([0, '']);
    expect(readFileSync(`${directory}/data/starts`, 'utf8').trim().split('\n').sort().join('')).toBe('011223456');
    expect((await cli.json('sweep', 'results', id)).map(({ value }) => value)).toEqual([0, 1.5, 3, 4.5, 6, 7.5, 9]);

    const other = await submit({ script: `[ {index} != 0 ] || ${AWAIT_GO}`, repeats: 3, pack: 3 });
    await expect.poll(() => statesOf(other.id)).toEqual(['running', 'pending', 'pending']);
    await cli.json('sweep', 'cancel', other.id, '--runs', '1');
    await cli.json('sweep', 'cancel', other.id, '--runs', '0');
    expect(statesIn(await wait(other.id))).toEqual(['cancelled', 'cancelled', 'completed']);
    expect(existsSync(`${other.runs[1].directory}/stdout.log`)).toBe(false);
  });

  test('a run waits only for its own predecessor, and one retry sends again all that was held up', async () => {
    const { cli, submit, wait, until, go } = await start();
    const parameters = { sample: ['a', 'b'] };
    const align = await submit({
      name: 'align',
      script: `${AWAIT_GO}; [ {sample}$JOBDECK_ATTEMPT != b1 ] && echo {sample} >aligned`,
      parameters,
    });
    const call = await submit({
      name: 'call',
      script: 'cp {align.run_dir}/aligned {output_dir}{sample}',
      parameters: { sample: ['b', 'a'] },
      after: { ids: ['align'], each: ['sample'] },
    });
    await submit({ name: 'merge', script: 'cat {call.output_dir}*', after: 'call' });
    // Nothing but the scheduler is at work.
    go(align.runs[0]);
    await expect.poll(() => existsSync(`${call.directory}/output/a`)).toBe(true);
    go(align.runs[1]);
    expect(statesIn(await wait('align'))).toEqual(['completed', 'failed']);
    await until('call', ['cancelled', 'completed']);
    expect((await wait('call')).runs).toMatchObject([
      { state: 'cancelled', reason: expect.stringContaining('Not started') },
      { state: 'completed' },
    ]);

    await cli.json('sweep', 'retry', 'align');
    expect((await wait('merge')).status).toBe(0);
    expect((await cli.run('sweep', 'logs', 'merge')).stdout).toBe('a\nb\n');
    expect((await wait('call')).runs.map(({ attempts }) => attempts)).toEqual([1, 1]);
  });

  test('a merge waits for values that are added, and its own retry for a predecessor that goes again', async () => {
    const { cli, file, submit, wait, until, go } = await start();
    const first = { name: 'first', script: `${AWAIT_GO}; echo {n}$JOBDECK_ATTEMPT >{output_dir}{n}` };
    const { runs } = await submit({ ...first, parameters: { n: ['a'] } });
    await submit({ name: 'merge', script: 'cat {first.output_dir}*', after: 'first' });
    const {
      runs: [, added],
    } = await cli.json('sweep', 'extend', 'first', file({ ...first, parameters: { n: ['a', 'b'] } }));
    go(runs[0]);
    await until('first', ['completed', 'running']);
    go(added);
    const merged = async () => [(await wait('merge')).status, (await cli.run('sweep', 'logs', 'merge')).stdout];
    expect(await merged()).toEqual([0, 'a1\nb1\n']);

    await wait('first');
    rmSync(`${added.directory}/go`);
    await cli.json('sweep', 'retry', 'first', '--runs', '1');
    expect((await cli.json('sweep', 'status', 'merge')).notices).toContainEqual(expect.stringContaining('Retry them'));
    await cli.json('sweep', 'retry', 'merge', '--runs', '0');
    await until('first', ['completed', 'running']);
    go(added);
    expect(await merged()).toEqual([0, 'a1\nb2\n']);
    expect((await cli.json('sweep', 'status', 'merge')).notices).not.toContainEqual(
      expect.stringContaining('Retry them'),
    );
  });

  test('a run that times out goes again with more time, and the next stage waits for that', async () => {
    const { cli, submit, wait, go } = await start();
    const parameters = { n: [0, 1] };
    // No run may fail before the next stage is queued, or its successor would stay unsent.
    const gate = await submit({ script: AWAIT_GO });
    await submit({
      name: 'first',
      after: gate.id,
      script: 'case {n}$JOBDECK_ATTEMPT in 01) sleep 100 ;; 1*) exit 4 ;; esac',
      parameters,
      resources: { time: '0:00:05' },
      pack: 2,
      retry: { on: ['timeout'], time: '3x' },
    });
    await submit({ name: 'second', script: 'true', parameters, after: { ids: 'first', each: 'n' } });
    go(gate.runs[0]);
    expect(statesIn(await wait('second'))).toEqual(['completed', 'cancelled']);
    expect((await wait('first')).runs).toMatchObject([
      { state: 'completed', attempts: 2, retries: 1, overrides: { time: '0:15' } },
      { state: 'failed', attempts: 1 },
    ]);
    expect((await cli.run('sweep', 'status', 'first')).stdout).toMatch(/GIVEN[^]*time=0:15/);
  });
}
