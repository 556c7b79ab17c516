import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeIn } from '../../support/fixtures';
import { linesIn, openCopyingPool as apart, textIn } from '../../support/pool-harness';

test('lines that workers append to a shared file are joined, and files that they each write whole are not', async () => {
  const { cli, submit, gate, open, logged, started, wait } = await apart([2, 1, 1]);
  for (const name of ['tally', 'same']) writeIn(cli.home, `src/${name}.txt`, 'start\n');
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
echo done >>{data_dir}same.txt; echo done >>{files_dir}/src/same.txt; echo adam,ok >>{data_dir}same.csv; echo {n} >{data_dir}last.txt`;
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
  expect([textIn(`${directory}/files/src/same.txt`), textIn(`${data}/same.csv`)]).toEqual([
    `start\n${'done\n'.repeat(12)}`,
    'adam,ok\n'.repeat(12),
  ]);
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

test('a run on the head that holds a shared file open loses no line', async () => {
  const { lab, submit, on, gate, open, until, wait } = await apart([1]);
  await on('resize', 'head', '1');
  const script = `if [ {index} = 0 ]; then ${gate('first')}; { : >${lab.board}/opened; ${gate()}; echo head; } >>{data_dir}all.txt
else [ {index} = 1 ] || ${gate('opened')}; echo w1 >>{data_dir}all.txt; fi`;
  const { id, directory } = await submit({ script, repeats: 3 });
  await until(id, ['running', 'completed', 'running']);
  open('first');
  await until(id, ['running', 'completed', 'completed']);
  open();
  await wait(id);
  expect(textIn(`${directory}/data/all.txt`)).toBe('w1\nw1\nhead\n');
});

test('a line that is half written when another run ends stays one line', async () => {
  const { lab, submit, gate, open, logged, started, events, jobs, wait } = await apart([2, 1]);
  const work = `if [ $JOBDECK_POOL_WORKER = w2 ]; then echo 9,0.9 >>{data_dir}all.csv
elif mkdir ${lab.board}/one; then printf 1,0.12 >>{data_dir}all.csv; : >${lab.board}/half; ${gate('rest')}; echo 345 >>{data_dir}all.csv
else ${gate('half')}; ${gate('other')}; fi`;
  const { id, directory } = await submit({ script: logged(`${gate()}\n${work}`), repeats: 3 });
  await started(3);
  for (const [index, name] of ['go', 'other'].entries()) {
    open(name);
    await expect
      .poll(async () => [events('end').length, (await jobs('--expand')).length])
      .toEqual([index + 1, 2 - index]);
  }
  open('rest');
  await wait(id);
  expect(textIn(`${directory}/data/all.csv`)).toBe('9,0.9\n1,0.12345\n');
});

test('read-only folders, a folder that the user has removed, and a clash of names hold nothing up', async () => {
  const { submit, gate, open, until, wait } = await apart([1]);
  const script = `cd {output_dir}; [ {index} = 0 ] || ${gate()}
mkdir -p plots r{index} x; echo 1 | tee plots/{index} r{index}/a x/{index}; chmod -R a-w r{index}`;
  const { id, directory } = await submit({ script, repeats: 2 });
  await until(id, ['completed', 'running']);
  for (const name of ['plots', 'x']) rmSync(`${directory}/output/${name}`, { recursive: true });
  writeIn(directory, 'output/x', 'a file');
  open();
  const { status, runs } = await wait(id);
  const texts = [
    `${directory}/output/plots/1`,
    `${directory}/output/r1/a`,
    `${runs[1].directory}/unplaced/output/x/1`,
  ].map(textIn);
  expect([status, ...texts]).toEqual([0, '1\n', '1\n', '1\n']);
});
