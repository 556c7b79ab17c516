import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { openApp, problemOf, scratch, writeIn } from '../support/fixtures';
import { InProcessCli } from '../support/in-process-cli';
import { newSshd } from '../support/ssh-harness';

const ODD_NAMES = ['a b', "it's", '"q"', 'two\nlines', '-rf', '$HOME', '*', 'é😀', 'trail\n'];
const read = (path: string) => readFileSync(path, 'utf8');

async function open() {
  const sshd = await newSshd().start();
  const cli = new InProcessCli(scratch());
  await cli.json('cluster', 'add', 'box', '--ssh', 'box', '--ssh-config', sshd.clientConfig(), '--scheduler', 'pool');
  const home = sshd.path('bash');
  return {
    cli,
    home,
    /** Writes a file that the account owns. */
    write(name: string, content: string, mode?: number) {
      const path = writeIn(home, name, content, mode);
      execFileSync('chown', ['-R', '--reference', home, home]);
      return path;
    },
    async refuses(status: number, message: RegExp, ...args: string[]) {
      expect(await cli.run(...args)).toMatchObject({ status, stderr: expect.stringMatching(message) });
    },
  };
}

test('put, ls, mv, get and rm take every name as it is', async () => {
  const { cli, home, write, refuses } = await open();
  const [local, back] = [scratch(), scratch()];
  const sources = ODD_NAMES.map((name) => writeIn(local, name, name));
  write('d/stays', 'x');
  expect(await cli.json('put', ...sources, '~')).toMatchObject({ to: home, files: 9, skipped: [] });
  for (const name of ODD_NAMES) expect((await cli.run('mv', '--', name, 'd')).status).toBe(0);
  expect((await cli.json('ls', '$HOME/d/')).map(({ name }) => name)).toEqual([...ODD_NAMES, 'stays'].sort());
  expect((await cli.run('ls', 'd/*')).stdout).toMatch(/^KIND +SIZE +MODIFIED +NAME\nfile +1 B .* \*\n$/);
  await cli.json('get', 'd', `${back}/copy`);
  for (const name of ODD_NAMES) expect(read(`${back}/copy/${name}`)).toBe(name);

  const paths = ODD_NAMES.map((name) => `d/${name}`);
  await refuses(2, /9 files \(40 B\)[^]*--yes/, 'rm', ...paths);
  await refuses(2, /no file or folder/, 'rm', '--yes', 'd/stays', 'd/none');
  expect((await cli.json('rm', '--yes', ...paths)).deleted).toHaveLength(9);
  expect(readdirSync(`${home}/d`)).toEqual(['stays']);
});

test.each(['put', 'get'])('%s replaces nothing unasked, and never a read-only file', async (command) => {
  const { cli, home, write, refuses } = await open();
  const local = scratch();
  const [writeNew, writeOld, from, to] =
    command === 'put'
      ? [writeIn.bind(null, local), write, local, home]
      : [write, writeIn.bind(null, local), home, local];
  for (const name of ['d/open', 'd/locked', 'e/open']) writeNew(name, 'new');
  const [writable, locked] = [writeOld('d/open', 'old'), writeOld('d/locked', 'old', 0o444)];
  await refuses(2, /2 files exist[^]*--replace/, command, `${from}/d`, to);
  await refuses(1, /locked in .* is read-only/, command, '--replace', `${from}/d/open`, locked);
  await refuses(2, /two of them are called open/, command, `${from}/d/open`, `${from}/e/open`, to);
  await refuses(2, /no folder/, command, `${from}/d/open`, `${to}/none/`);
  expect(await cli.json(command, '--skip-existing', `${from}/d`, to)).toMatchObject({ files: 0 });
  expect(read(writable)).toBe('old');
  await refuses(1, /Left out: d\/locked: .* read-only/, command, '--replace', `${from}/d`, to);
  expect([read(writable), read(locked)]).toEqual(['new', 'old']);
});

test('mv loses nothing unasked', async () => {
  const { cli, home, write, refuses } = await open();
  const [one, two, locked] = [write('one', '1'), write('two', '2'), write('locked', '3', 0o444)];
  write('d/inner/file', '4');
  write('e/d/file', '5');
  symlinkSync('d/inner', `${home}/shortcut`);
  symlinkSync('one', `${home}/alias`);
  await refuses(2, /two exists already[^]*--replace/, 'mv', 'one', 'two');
  await refuses(1, /is read-only/, 'mv', '--replace', 'one', 'locked');
  await refuses(1, /is a link to/, 'mv', '--replace', 'alias', 'one');
  await refuses(1, /Only a file can replace/, 'mv', '--replace', 'd', 'e');
  await refuses(2, /into itself/, 'mv', 'd', 'shortcut');
  await refuses(2, /there already/, 'mv', 'one', '.');
  await refuses(2, /no folder/, 'mv', 'one', 'none/one');
  expect([one, two, locked].map(read)).toEqual(['1', '2', '3']);
  expect(await cli.json('mv', '--replace', 'one', 'two')).toEqual({ from: one, to: two });
  expect([existsSync(one), read(two)]).toEqual([false, '1']);
});

test('rm takes a link and not its target, spares home, and names what it could not delete', async () => {
  const { cli, home, write, refuses } = await open();
  const [kept, stuck] = [write('target/kept', 'x'), write('locked/stuck', 'x')];
  write('d/read-only', 'abc', 0o444);
  for (const link of ['link', 'd/link']) symlinkSync(`${home}/target`, `${home}/${link}`);
  symlinkSync(dirname(home), `${home}/up`);
  chmodSync(dirname(stuck), 0o555);
  for (const path of ['~', './', dirname(home), 'up/bash']) await refuses(2, /your home folder/, 'rm', path);
  for (const path of ['.', 'link/.', 'd/..']) await refuses(2, /ends in a name/, 'rm', path);
  await refuses(2, /cannot be empty/, 'rm', '');
  await refuses(2, /1 read-only file[^]*1 file \(3 B\), 1 folder and 2 links/, 'rm', 'link/', 'd', 'd/read-only');

  const { status, stdout } = await cli.run('rm', '--yes', '--json', 'link/', 'locked', 'd');
  expect([status, JSON.parse(stdout)]).toEqual([
    1,
    {
      deleted: [`${home}/link`, `${home}/d`],
      failed: [{ path: dirname(stuck), reason: expect.stringMatching(/stuck.*Permission denied/) }],
    },
  ]);
  expect([kept, stuck, `${home}/link`, `${home}/d`].map(existsSync)).toEqual([true, true, false, false]);
});

test("a sweep's files stay until it has ended, and a new file takes no name that is in use", async () => {
  const [folder, real] = [scratch(), scratch()];
  symlinkSync(real, `${folder}/link`);
  const { api } = await openApp({ home: `${folder}/link` });
  const cluster = 'local';
  const [gate, script] = [`${folder}/gate`, `until [ -e "${folder}/gate" ]; do sleep 0.1; done`];
  const { id, directory } = await api.submitSweep({ cluster, definition: { name: 'waits', script } });
  try {
    for (const path of [directory, `${directory}/runs`, `${folder}/link`, real])
      expect((await problemOf(api.deletePaths({ cluster, paths: [path] }))).message).toContain(`sweep ${id}`);
    const moves = [{ from: directory, to: `${folder}/moved` }];
    expect((await problemOf(api.movePaths({ cluster, moves }))).message).toContain(`sweep ${id}`);
  } finally {
    await api.makeFile({ cluster, path: gate });
  }
  await expect.poll(() => api.measurePaths({ cluster, paths: [directory] })).toMatchObject({ sweeps: [id] });
  expect((await problemOf(api.makeFile({ cluster, path: gate }))).message).toMatch(/name is taken/);
  expect(await api.listFolder({ cluster, path: gate, typed: true })).toMatchObject({ path: folder, file: 'gate' });
});
