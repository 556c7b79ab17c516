import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { quote } from '../../../src-main/platform/connection/quote';
import { openApp, scratch, writeIn } from '../../support/fixtures';
import { AWAIT_GO } from '../../support/workloads';
import { open, textOf } from '../../support/this-computer';

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(`${folder}/${name}`).isFile())
    .sort();

function project(files: Record<string, string>) {
  const path = scratch();
  for (const [name, text] of Object.entries(files)) writeIn(path, name, text);
  return { path, as: '.' };
}

test('each run has its own copy of the files, keeps only what it wrote, and that is what * fetches', async () => {
  const { cli, submit, wait, go, until } = await open();
  const files = [project({ 'model.txt': 'base', 'out/keep': 'k', 'src/a b.py': 'a', 'script.sh': 'mine' })];
  const script = `echo {n} >>model.txt; echo {n} >out/last; echo {n} >.hidden; echo {n} >script.sh; touch {run_dir}/wrote; ${AWAIT_GO}
echo "seen=$(cat model.txt)$(cat out/last)"; echo '{"score": {n}}' >test.json`;
  const { id, runs, directory } = await submit({ script, parameters: { n: [1, 2, 3] }, files });
  await until(id, ['running', 'running', 'running']);
  await expect.poll(() => runs.every((run) => existsSync(`${run.directory}/wrote`))).toBe(true);
  const early = scratch();
  await cli.json('sweep', 'fetch', id, '*', '--to', early, '--runs', '0');
  expect(filesIn(`${early}/n=1`)).not.toContain('src/a b.py');
  runs.forEach(go);
  await wait(id);
  expect((await cli.json('sweep', 'results', id)).map(({ seen }) => seen)).toEqual(['base11', 'base22', 'base33']);
  expect((await cli.json('sweep', 'results', id, '--file', 'test.json')).map(({ score }) => score)).toEqual([1, 2, 3]);
  expect(filesIn(`${runs[1].directory}/work`)).toEqual(['.hidden', 'model.txt', 'out/last', 'script.sh', 'test.json']);
  expect(existsSync(`${runs[1].directory}/work/src`)).toBe(false);
  expect(readFileSync(`${directory}/files/model.txt`, 'utf8')).toBe('base');

  const to = `${scratch()}/not/there`;
  const { api } = await openApp({ home: cli.home });
  await api.fetchRunFiles({ sweep: id, pattern: '*', to: `~/${relative(homedir(), to)}` });
  await expect.poll(() => api.listTransfers({})).toMatchObject([{ state: 'done' }]);
  expect(filesIn(`${to}/n=2`)).toEqual(expect.arrayContaining(['.hidden', 'model.txt', 'out/last', 'stdout.log']));
  expect(readFileSync(`${to}/n=2/work/script.sh`, 'utf8')).toBe('2\n');
});

test("a retry finds the run's own changes, and what a new snapshot has changed or dropped", async () => {
  const { cli, submit, wait } = await open();
  const files = [project({ same: 'old', edited: 'old', both: 'old', 'gone/file': 'old', dropped: 'old' })];
  const script = `[ $JOBDECK_ATTEMPT = 1 ] || { grep -r . . | sort | tr '\\n' ' '; exit 1; }
echo run >edited; echo run >both; rm -r gone; mkdir checkpoints; echo {n} >checkpoints/last; exit 1`;
  const { id } = await wait((await submit({ script, parameters: { n: [1, 2] }, files })).id);
  const retry = async (...options: string[]) => {
    await cli.json('sweep', 'retry', id, ...options);
    return (await wait(id)).runs[1];
  };
  expect(textOf(await retry(), 'stdout.log')).toBe(
    './both:run ./checkpoints/last:2 ./dropped:old ./edited:run ./same:old ',
  );
  writeIn(files[0].path, 'both', 'new');
  rmSync(`${files[0].path}/dropped`);
  const run = await retry('--fresh-files');
  expect(textOf(run, 'stdout.log')).toBe('./both:new ./checkpoints/last:2 ./edited:run ./same:old ');
  expect(textOf(run, 'attempts/2/work/both')).toBe('run\n');
});

test('a run that is killed leaves no copy, and nothing is removed through a link', async () => {
  const { submit, wait } = await open();
  const elsewhere = project({ file: 'data' }).path;
  const script = `rm -r data; ln -s ${quote(elsewhere)} data; mv src moved; echo saved >checkpoint; kill -9 $PPID $$`;
  const files = [project({ 'data/file': 'data', 'src/a': 'a', plain: 'p' })];
  const [run] = (await wait((await submit({ script, files, telemetry: false })).id)).runs;
  expect(run.state).toBe('failed');
  expect(readdirSync(`${run.directory}/work`)).toEqual(['checkpoint', 'data', 'moved']);
  expect([textOf(run, 'work/moved/a'), filesIn(elsewhere)]).toEqual(['a', ['file']]);
});

test('a run whose files cannot be copied fails without running', async () => {
  const { cli, submit, wait } = await open();
  const { id, directory } = await wait((await submit({ script: 'echo ran; false', files: [project({ a: 'a' })] })).id);
  rmSync(`${directory}/files`, { recursive: true });
  await cli.json('sweep', 'retry', id);
  const [run] = (await wait(id)).runs;
  expect([run.state, textOf(run, 'stdout.log')]).toEqual(['failed', '']);
  expect(textOf(run, 'stderr.log')).toContain('could not be copied');
});

test('in a shared snapshot, what runs wrote outlasts every new one, and a deleted file does not', async () => {
  const { cli, submit, wait } = await open();
  const files = [project({ code: '' })];
  const script = `ls | tr '\\n' ' '; touch wrote-$JOBDECK_ATTEMPT; false`;
  const { id } = await wait((await submit({ script, files, workdir: '{files_dir}' })).id);
  for (const change of [() => writeIn(files[0].path, 'added', ''), () => rmSync(`${files[0].path}/added`)]) {
    change();
    await cli.json('sweep', 'retry', id, '--fresh-files');
    await wait(id);
  }
  expect(textOf((await wait(id)).runs[0], 'stdout.log')).toBe('code wrote-1 wrote-2 ');
  const fetched = await cli.json('sweep', 'fetch', id, '*', '--to', scratch());
  expect(fetched.skipped).toEqual([expect.stringContaining('cannot be told apart')]);
});

test('results tell revisions and commits apart, and extend asks which files to use once they have changed', async () => {
  const { cli, wait } = await open();
  const { path } = project({ 'train.sh': 'echo loss=1' });
  const git = (...args: string[]) =>
    execFileSync('git', ['-C', path, '-c', 'user.name=t', '-c', 'user.email=t@example.org', ...args]).toString();
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'first');
  const fileFor = (values: string) =>
    writeIn(path, 's.yaml', `name: s\nscript: sh train.sh {v}\nfiles: .\nparameters: { v: [${values}] }`);
  const { id } = await cli.json('sweep', 'submit', fileFor('3.1'), '-c', 'local');
  await cli.json('sweep', 'extend', id, fileFor('3.1, 3.10'));
  writeIn(path, 'train.sh', 'echo loss=2');
  expect(await cli.run('sweep', 'extend', id, fileFor('3.1, 3.10, 4'))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/have changed.*--fresh-files.*--same-files/s),
  });
  await cli.json('sweep', 'extend', id, fileFor('3.1, 3.10, 4'), '--same-files');
  await cli.json('sweep', 'extend', id, fileFor('3.1, 3.10, 4, 5'), '--fresh-files');
  await wait(id);
  const hash = git('rev-parse', 'HEAD').trim();
  expect(await cli.json('sweep', 'results', id)).toMatchObject([
    { v: '3.1', loss: 1, revision: 1, commit: hash },
    { v: '3.10', loss: 1, revision: 1, commit: hash },
    { v: '4', loss: 1, revision: 1, commit: hash },
    { v: '5', loss: 2, revision: 2, commit: `${hash}-dirty` },
  ]);
});
