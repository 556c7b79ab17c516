import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { signalAll } from '../../lab/sshd';
import { writeIn } from '../../support/fixtures';
import { openPool, textIn } from '../../support/pool-harness';

const apart = (slots?: number[]) => openPool(slots, { shared: false, accounts: ['bash', 'tcsh', 'fish'] });
const linesIn = (path: string) => textIn(path).trim().split('\n').sort();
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

test('lines that workers append to a shared file are joined, and files that they each write whole are not', async () => {
  const { cli, submit, gate, open, logged, started, wait } = await apart([2, 1, 1]);
  writeIn(cli.home, 'src/tally.txt', 'start\n');
  writeIn(
    cli.home,
    'src/note.py',
    `import os, sys
n, data, files = sys.argv[1:]
is_new = not os.path.exists(data + 'all.csv')
print('n,loss\\n' * is_new + n + ',0.5', file=open(data + 'all.csv', 'a'))
print(n, file=open(files + '/src/tally.txt', 'a'))
print('cat\\ndog', file=open(data + 'words.txt', 'w'))
print('{"n": %s}' % n, file=open(data + 'last.json', 'w'))`,
  );
  const work = `${gate()}; flock {data_dir} python3 src/note.py {n} {data_dir} {files_dir}
echo done >>{data_dir}same.txt; echo {n} >{data_dir}last.txt`;
  const numbers = Array.from({ length: 12 }, (_, n) => `${n + 10}`);
  const { id } = await submit({ script: logged(work), parameters: { n: numbers }, files: ['src'] });
  await started(4);
  open();
  const { status, directory } = await wait(id);
  const data = `${directory}/data`;
  expect([status, textIn(`${data}/all.csv`).slice(0, 7)]).toEqual([0, 'n,loss\n']);
  expect(linesIn(`${data}/all.csv`)).toEqual([...numbers.map((n) => `${n},0.5`), 'n,loss']);
  expect(linesIn(`${directory}/files/src/tally.txt`)).toEqual([...numbers, 'start']);
  expect([textIn(`${data}/same.txt`), textIn(`${data}/words.txt`)]).toEqual(['done\n'.repeat(12), 'cat\ndog\n']);
  const versions = readdirSync(data).filter((name) => name.startsWith('last.'));
  expect(versions).toContainEqual(expect.stringMatching(/^last\.json\.from-w\d-1_\d+/));
  for (const name of versions) expect(linesIn(`${data}/${name}`), name).toHaveLength(1);
});

test("a retry's file replaces that of its first attempt, and is not taken for more lines", async () => {
  const { cli, submit, on, wait } = await apart([1, 0]);
  const script = `python3 -c 'import sys; print(sys.argv[1], file=open(sys.argv[2], "w"))' $JOBDECK_ATTEMPT {output_dir}loss.txt; false`;
  const { id, directory } = await wait((await submit({ script })).id);
  await on('resize', 'w1', '0');
  await on('resize', 'w2', '1');
  await cli.json('sweep', 'retry', id);
  await wait(id);
  expect(textIn(`${directory}/output/loss.txt`)).toBe('2\n');
});
