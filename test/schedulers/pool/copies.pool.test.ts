import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, renameSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { signalAll } from '../../lab/sshd';
import { writeIn } from '../../support/fixtures';
import { linesIn, openCopyingPool as apart, textIn } from '../../support/pool-harness';

const filesUnder = (folder: string) =>
  execFileSync('find', [folder, '-path', '*/sweeps/*'], { encoding: 'utf8' }).split('\n').filter(Boolean);

test('without a shared folder, and whatever the login shell prints, files go out and results come back', async () => {
  const { cli, lab, submit, wait, on, gate, open, logged, started, workers } = await apart();
  lab.workers[0].write('bash/.bashrc', 'echo Welcome; printf "no line end"; echo noise >&2\n');
  writeIn(cli.home, 'src/square.sh', 'echo "square=$(($1 * $1))"');
  const work = `${gate()}
sh src/square.sh {n} >"{output_dir}{n}.txt"; cat '{output_dir}{n}.txt' >>{data_dir}all.txt
printf '{"loss": %s}\\n' {n} >loss-{n}.json
mkdir {run_dir}/"a b" && head -c 300000 /dev/urandom >{run_dir}/'a b/we
ights' && cksum <{run_dir}/'a b/we
ights'; echo "code {n}" >&2; exit $(({n} - 1))`;
  const results = { format: 'json', file: 'loss-{n}.json' };
  const { id } = await submit({ script: logged(work), parameters: { n: [1, 2, 3] }, files: ['src'], results });
  await started(3);
  open();
  const { runs, directory } = await wait(id);
  expect(runs.map(({ state, exitCode }) => [state, exitCode])).toEqual([
    ['completed', 0],
    ['failed', 1],
    ['failed', 2],
  ]);
  expect(runs.flatMap(({ nodes }) => nodes).sort()).toEqual(['w1', 'w2', 'w3']);
  expect(await workers()).toMatchObject({ w1: { sharesFolder: false } });
  for (const [index, run] of runs.entries()) {
    const sum = execFileSync('cksum', { input: readFileSync(`${run.directory}/a b/we\nights`), encoding: 'utf8' });
    expect((await on('logs', run.jobId)).stdout).toBe(sum);
    expect((await on('logs', run.jobId, '--stderr')).stdout).toBe(`code ${index + 1}\n`);
    expect(textIn(`${run.directory}/script.sh`)).not.toContain('.jobdeck/worker');
  }
  expect(await cli.json('sweep', 'results', id)).toMatchObject([{ loss: 1 }, { loss: 2 }, { loss: 3 }]);
  expect(textIn(`${directory}/output/3.txt`)).toBe('square=9\n');
  expect(linesIn(`${directory}/data/all.txt`)).toEqual(['square=1', 'square=4', 'square=9']);

  await expect.poll(() => lab.workers.flatMap((worker) => filesUnder(worker.folder))).toEqual([]);
  await expect
    .poll(() => [lab.head, ...lab.workers].map((server) => server.commands()).join(''))
    .not.toMatch(/pool-\w+\.sh|parallel/);
});

test('logs and samples of a copy can be followed while it runs, through a broken connection', async () => {
  const { cli, lab, submit, on, gate, open, wait } = await apart([1]);
  const script = `printf 'one é\\r'; echo warning >&2; ${gate('more')}; seq 200000; ${gate()}; echo two`;
  const { id, runs } = await submit({ script, telemetry: { intervalSeconds: 1 } });
  const [{ jobId, directory }] = runs;
  const follower = cli.start('logs', '-c', 'lab', jobId, '--follow');
  await expect.poll(() => follower.seen.stdout).toContain('one é');
  await expect.poll(async () => (await on('logs', jobId, '--stderr')).stdout).toBe('warning\n');
  const samples = async () => (await cli.json('telemetry', '-c', 'lab', '--job', jobId)).streams[0]?.samples;
  await expect.poll(samples).toBeGreaterThan(1);

  signalAll(lab.workers[0].connectionServers(), 'SIGKILL');
  open('more');
  const whole = `one é\r${Array.from({ length: 200000 }, (_, line) => `${line + 1}\n`).join('')}`;
  await expect.poll(() => textIn(`${directory}/stdout.log`) === whole).toBe(true);
  open();
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 1 }]);
  const { stdout } = await follower.done;
  expect([stdout.split('\n').length, stdout.slice(-11)]).toEqual([200002, '200000\ntwo\n']);
});

test('a retry in a copy keeps the first attempt, and a checkpoint moves with its run', async () => {
  const { cli, file, submit, wait, on } = await apart([1, 0]);
  writeIn(cli.home, 'src/version', 'first');
  vi.stubEnv('EXIT_CODE', '2');
  onTestFinished(() => void vi.unstubAllEnvs());
  const script = 'cat src/version; cat src/checkpoint || { echo " saved" >src/checkpoint; exit 1; }; exit $EXIT_CODE';
  const definition = { script, secrets: ['EXIT_CODE'], files: ['src'] };
  const first = await wait((await submit(definition)).id);
  await on('resize', 'w1', '0');
  await on('resize', 'w2', '1');
  writeIn(cli.home, 'src/version', 'second');
  await cli.json('sweep', 'retry', first.id, '--file', file(definition));
  expect((await wait(first.id)).runs).toMatchObject([{ exitCode: 2, nodes: ['w2'] }]);
  await cli.json('sweep', 'retry', first.id);
  const { runs } = await wait(first.id);
  expect(runs).toMatchObject([{ exitCode: 2, attempts: 3 }]);
  expect(readdirSync(`${runs[0].directory}/work/src`)).toEqual(['checkpoint']);
  expect((await on('logs', first.runs[0].jobId)).stdout).toBe('first');
  expect((await on('logs', runs[0].jobId)).stdout).toBe('second saved\n');
});

test('in copies too, the first failure stops the rest, and a run that is warned of its limit comes back', async () => {
  const { submit, wait, jobs } = await apart([1, 1]);
  const halting = await submit({ script: '[ {index} != 1 ]', repeats: 4, maxConcurrent: 1, stopOnFailure: true });
  await expect.poll(() => jobs(), { interval: 1000 }).toEqual([]);
  expect((await wait(halting.id)).counts).toMatchObject({ completed: 1, failed: 1, cancelled: 2 });

  const script = `#!/bin/sh\n[ ! -e saved ] || exit 0\ntrap ': >saved; exit 0' USR1\nwhile :; do sleep 0.2; done`;
  const { id } = await submit({ script, resources: { time: '8s' }, onPreempt: { signal: 'USR1', requeue: true } });
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
});

test('a worker with a full disk is passed over and says why, and costs no attempt', async () => {
  const { cli, lab, submit, wait, workers } = await apart([1, 1]);
  lab.workers[0].write('bash/.bashrc', 'ulimit -f 200\n');
  writeIn(cli.home, 'data.bin', Buffer.alloc(2 ** 20, 1));
  await expect.poll(workers).toMatchObject({ w1: { state: 'up' }, w2: { state: 'up' } });
  const { runs } = await wait((await submit({ script: 'wc -c <data.bin', files: ['data.bin'], repeats: 3 })).id);
  expect(runs).toMatchObject(Array(3).fill({ state: 'completed', attempts: 1, nodes: ['w2'] }));
  expect((await workers()).w1).toMatchObject({
    state: 'faulty',
    running: 0,
    problem: { message: expect.stringContaining('Copying a run to it failed') },
  });
});

test('links to checkpoints hold on the next worker, and a folder that is moved comes back whole', async () => {
  const { cli, submit, on, wait } = await apart([1, 0]);
  const script = `if [ ! -d saved ]; then mkdir saved; echo one >saved/1.pt; ln -s {run_dir}/saved/1.pt last.pt; exit 1; fi
cat last.pt && mv saved {output_dir}final && ln -s {output_dir}final/1.pt {output_dir}best.pt`;
  const { id, directory } = await wait((await submit({ script })).id);
  await on('resize', 'w1', '0');
  await on('resize', 'w2', '1');
  await cli.json('sweep', 'retry', id);
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed', nodes: ['w2'] }]);
  expect([textIn(`${directory}/output/final/1.pt`), textIn(`${directory}/output/best.pt`)]).toEqual(['one\n', 'one\n']);
});

test("a run that ends while the sweep's folder is away is collected once that is back", async () => {
  const { submit, logged, gate, open, started, wait, workers } = await apart([1]);
  const { id, directory } = await submit({ script: logged(`${gate()}; echo result >{output_dir}r`) });
  await started(1);
  renameSync(directory, `${directory}.away`);
  open();
  await expect
    .poll(workers)
    .toMatchObject({ w1: { running: 1, problem: { message: expect.stringContaining('back from it failed') } } });
  renameSync(`${directory}.away`, directory);
  expect([(await wait(id)).status, textIn(`${directory}/output/r`)]).toEqual([0, 'result\n']);
});
