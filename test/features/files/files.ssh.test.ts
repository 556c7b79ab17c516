import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { expect, test } from 'vitest';
import { problemOf, scratch, writeIn } from '../../support/fixtures';
import { newSshd, openBoxOver, overBothTransports } from '../../support/ssh-harness';

const ODD_NAMES = ['a b', "it's", '"q"', 'two\nlines', '-rf', '$HOME', '*', 'é😀', 'back\\slash', ' lead', 'trail\n'];
const cluster = 'box';

async function open(transport = null, { settings = [], roundTripMs = 0, ssh = {} } = {}) {
  const sshd = await newSshd().start(settings);
  const config = sshd.clientConfig(roundTripMs ? [`Port ${await sshd.relay(roundTripMs)}`] : []);
  const box = await openBoxOver(transport, config, ssh);
  const { api } = box;
  const remote = sshd.path('bash');
  const latest = async () => (await api.listTransfers({})).at(-1);
  return {
    ...box,
    sshd,
    remote,
    latest,
    /** Writes a file that the account owns. */
    put(name: string, content: string | Buffer, mode?: number) {
      const path = writeIn(remote, name, content, mode);
      execFileSync('chown', ['-R', '--reference', remote, remote]);
      return path;
    },
    async transfer(direction, sources, to, existing?) {
      const start = await api.startTransfer({ cluster, direction, sources, to, existing });
      if ('conflicts' in start) return start;
      await expect.poll(async () => (await latest()).state).not.toBe('running');
      return latest();
    },
  };
}

const expectSameTrees = (a: string, b: string) =>
  expect(execFileSync('diff', ['-r', a, b], { encoding: 'utf8' })).toBe('');

function oddTree() {
  const folder = `${scratch()}/-tree`;
  for (const name of ODD_NAMES) writeIn(folder, `${name}/${name}`, name);
  for (let number = 0; number < 250; number += 1) writeIn(folder, `many/${number}`, randomBytes(number));
  writeIn(folder, 'large.bin', randomBytes(9_000_001));
  writeIn(folder, 'run.sh', '#!/bin/sh\n', 0o755);
  mkdirSync(`${folder}/empty`);
  return folder;
}

overBothTransports(({ transport }) => {
  test('a folder with odd names goes up and comes back the same, at MaxSessions=1', async () => {
    const { api, transfer, remote } = await open(transport, { settings: ['MaxSessions 1'] });
    const [tree, back] = [oddTree(), scratch()];
    expect(await transfer('upload', [tree], remote)).toMatchObject({ state: 'done', files: 263, skipped: [] });
    expectSameTrees(tree, `${remote}/-tree`);
    const { entries } = await api.listFolder({ cluster, path: '~/-tree', typed: true });
    expect(entries.map(({ name }) => name)).toEqual(expect.arrayContaining(ODD_NAMES));
    expect(entries).toContainEqual({
      name: 'large.bin',
      kind: 'file',
      isLink: false,
      size: 9_000_001,
      modifiedAt: expect.any(Number),
    });
    for (const name of ODD_NAMES) {
      const folder = await api.listFolder({ cluster, path: `${remote}/-tree/${name}` });
      expect((await api.readFile({ cluster, path: `${folder.path}/${folder.entries[0].name}` })).text).toBe(name);
    }

    const done = await transfer('download', [`${remote}/-tree`], back);
    expect(done).toMatchObject({ state: 'done', doneBytes: done.totalBytes });
    expectSameTrees(tree, `${back}/-tree`);
    expect([statSync(`${back}/-tree/run.sh`).mode & 0o100, statSync(`${back}/-tree/large.bin`).mode & 0o100]).toEqual([
      0o100, 0,
    ]);
  });

  test.each([
    ['download', 'cancelled'],
    ['download', 'failed'],
    ['upload', 'cancelled'],
    ['upload', 'failed'],
  ])('an interrupted %s (%s) leaves the old file under the final name', async (direction, state) => {
    const { api, sshd, put, remote, latest } = await open(transport, { roundTripMs: 40 });
    const local = scratch();
    const [there, here] = [put('data/big', 'old'), writeIn(local, 'big', 'old')];
    const [source, target, to] = direction === 'download' ? [there, here, local] : [here, there, `${remote}/data`];
    truncateSync(source, 4 * 2 ** 30);
    await api.startTransfer({ cluster, direction, sources: [source], to, existing: 'replace' });
    await expect.poll(async () => (await latest()).doneBytes).toBeGreaterThan(0);
    if (state === 'cancelled') await api.stopTransfer({ id: (await latest()).id });
    else sshd.signalConnections('SIGKILL');
    await expect.poll(async () => (await latest()).state).toBe(state);
    expect(readFileSync(target, 'utf8')).toBe('old');
    await expect.poll(() => readdirSync(to)).toEqual(['big']);
  });
});

test.each(['upload', 'download'])('an %s asks before overwriting, and can skip or replace', async (direction) => {
  const { transfer, put, remote } = await open();
  const local = scratch();
  const [write, writeOld, from, to] =
    direction === 'upload'
      ? [writeIn.bind(null, local), put, local, remote]
      : [put, writeIn.bind(null, local), remote, local];
  write('d/both', 'new');
  write('d/fresh', 'new');
  const both = writeOld('d/both', 'old', 0o640);
  expect(await transfer(direction, [`${from}/d`], to)).toEqual({ conflicts: ['d/both'], conflictCount: 1 });
  expect(readdirSync(`${to}/d`)).toEqual(['both']);
  await transfer(direction, [`${from}/d`], to, 'skip');
  expect([readFileSync(both, 'utf8'), readFileSync(`${to}/d/fresh`, 'utf8')]).toEqual(['old', 'new']);
  await transfer(direction, [`${from}/d`], to, 'replace');
  expect([readFileSync(both, 'utf8'), statSync(both).mode & 0o777]).toEqual(['new', 0o640]);

  write('d/clash', 'a file');
  writeOld('d/clash/inner', 'in a folder');
  expect((await problemOf(transfer(direction, [`${from}/d`], to, 'replace'))).message).toMatch(
    /d\/clash is a file, and .* has a folder of that name/,
  );
});

test('nothing that the other side says writes outside the chosen folder', async () => {
  const { transfer, put, remote } = await open(null, { ssh: { setup: 'PATH=$HOME/bin:$PATH' } });
  const outer = scratch();
  const [chosen, elsewhere] = [`${outer}/chosen`, `${outer}/elsewhere`];
  for (const folder of [chosen, elsewhere]) mkdirSync(folder);
  put('d/file', 'x');
  put('escaped', 'x');
  symlinkSync(elsewhere, `${chosen}/d`);
  expect(await transfer('download', [`${remote}/d`], chosen)).toMatchObject({
    state: 'failed',
    problem: { message: expect.stringContaining('leads out of') },
  });

  // A server that lies about what is in the folder.
  put(
    'bin/find',
    `#!/bin/sh\ncase $* in *maxdepth*) ;; *) printf 'f f 1 0 644 ./%s\\0' ../escaped d/../../escaped /escaped ;; esac\n`,
    0o755,
  );
  expect(await transfer('download', [`${remote}/d`], chosen)).toMatchObject({
    files: 0,
    skipped: Array(3).fill(expect.stringContaining('leads out')),
  });
  expect([readdirSync(outer).sort(), readdirSync(elsewhere)]).toEqual([['chosen', 'elsewhere'], []]);
});

test.each(['GNU', 'any other'])('links, pipes and unreadable names are handled with %s find', async (kind) => {
  const { api, transfer, put, remote } = await open(null, { ssh: { setup: 'PATH=$HOME/bin:$PATH' } });
  if (kind !== 'GNU')
    put('bin/find', '#!/bin/sh\ncase $* in *" -printf "*) exit 1 ;; esac\nexec /usr/bin/find "$@"\n', 0o755);
  put('d/real', 'content');
  put('d/secret', 'x', 0o000);
  mkdirSync(`${remote}/d/private`, { mode: 0o700 });
  for (const [name, target] of [
    ['alias', 'real'],
    ['loop', '.'],
    ['broken', 'gone'],
  ])
    symlinkSync(target, `${remote}/d/${name}`);
  execFileSync('mkfifo', [`${remote}/d/pipe`]);
  writeFileSync(Buffer.from(`${remote}/d/caf\xe9`, 'latin1'), '');
  const { entries } = await api.listFolder({ cluster, path: `${remote}/d` });
  expect(Object.fromEntries(entries.map(({ name, kind, isLink }) => [name, `${kind} ${isLink}`]))).toMatchObject({
    ...{
      real: 'file false',
      alias: 'file true',
      loop: 'folder true',
      broken: 'other true',
      pipe: 'other false',
      'caf\uFFFD': 'file false',
    },
  });
  const local = scratch();
  expect(await transfer('download', [`${remote}/d`], local)).toMatchObject({
    state: 'done',
    files: 2,
    skipped: { length: 6 },
  });
  expect(['alias', 'real'].map((name) => readFileSync(`${local}/d/${name}`, 'utf8'))).toEqual(['content', 'content']);
});

test('a folder of 50,000 entries opens, and one that cannot be opened says why', async () => {
  const { api, remote } = await open();
  execFileSync('sh', ['-c', 'mkdir big && cd big && seq 50000 | xargs touch'], { cwd: remote });
  expect((await api.listFolder({ cluster, path: `${remote}/big` })).entries).toHaveLength(50_000);
  chmodSync(`${remote}/big`, 0o700);
  expect((await problemOf(api.listFolder({ cluster, path: `${remote}/big` }))).message).toMatch(/may not read/);
  expect((await problemOf(api.listFolder({ cluster, path: `${remote}/none` }))).message).toMatch(/no such folder/);
});

test('saving keeps the mode and the link, and never overwrites a change unasked', async () => {
  const { api, put, remote } = await open();
  const [real, path] = [put('job.sh', 'one\n', 0o750), `${remote}/link`];
  symlinkSync('job.sh', path);
  const opened = await api.readFile({ cluster, path });
  expect(opened).toMatchObject({ text: 'one\n', readOnlyReason: null });
  const stamp = await api.writeFile({ cluster, path, text: 'twö\n', stamp: opened.stamp });
  expect([readFileSync(real, 'utf8'), statSync(real).mode & 0o777, lstatSync(path).isSymbolicLink()]).toEqual([
    'twö\n',
    0o750,
    true,
  ]);

  writeFileSync(real, 'theirs');
  expect(await problemOf(api.writeFile({ cluster, path, text: 'mine', stamp }))).toMatchObject({ field: 'stamp' });
  expect(readFileSync(real, 'utf8')).toBe('theirs');
  await api.writeFile({ cluster, path, text: '', stamp: null });
  expect([readFileSync(real, 'utf8'), readdirSync(remote).sort()]).toEqual(['', ['job.sh', 'link']]);
});

test("saving keeps another's ownership and a file's other names", async () => {
  const { api, put, remote } = await open();
  linkSync(put('first', 'old'), `${remote}/second`);
  chmodSync(writeIn(remote, 'theirs/shared', 'old'), 0o666);
  for (const name of ['first', 'theirs/shared'])
    await api.writeFile({ cluster, path: `${remote}/${name}`, text: 'new', stamp: null });
  expect(['second', 'theirs/shared'].map((name) => readFileSync(`${remote}/${name}`, 'utf8'))).toEqual(['new', 'new']);
  expect(statSync(`${remote}/theirs/shared`).uid).toBe(0);
});

test.each([
  [Buffer.from([1, 0, 2]), /not a text file/],
  [Buffer.from('caf\xe9', 'latin1'), /not in UTF-8/],
  [Buffer.alloc(3 * 2 ** 20, 'x'), /first 2 MiB/],
])('a file that editing would damage is read-only (%#)', async (content, reason) => {
  const { api, put } = await open();
  const path = put('file', content);
  expect((await api.readFile({ cluster, path })).readOnlyReason).toMatch(reason);
});
