import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { quote } from '../../../src-main/platform/connection/quote';
import { openApp, scratch, writeIn } from '../../support/fixtures';
import { CLI } from '../../support/paths';
import { open, textOf } from '../../support/this-computer';

/** The files below a folder that hold the text, each with its mode. */
const holdersOf = (text: string, folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(`${entry.parentPath}/${entry.name}`, 'utf8').includes(text))
    .map(({ parentPath, name }) => ({ name, mode: statSync(`${parentPath}/${name}`).mode & 0o777 }));

test('no other account can read a private file, a variable, a set-up line or a secret, and Activity has none', async () => {
  const { cli, wait } = await open();
  const [code, root] = [scratch(), scratch()];
  writeIn(code, '.env', 'hush-file', 0o600);
  writeIn(code, 'run.sh', '', 0o755);
  writeIn(code, 'keys/id', '');
  chmodSync(`${code}/keys`, 0o700);
  vi.stubEnv('FROM_HERE', "hush-secret'1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { api, user } = await openApp({ home: cli.home });
  user.answer = () => ['hush-secret 2'];
  const definition = {
    name: 'private',
    script: '#!/bin/bash -x\nprintenv FROM_HERE ASKED; false',
    env: { TOKEN: 'hush-variable' },
    setup: 'export KEY=hush-setup',
    secrets: ['FROM_HERE', 'ASKED'],
    files: [{ path: code, as: '.' }],
    root,
  };
  const { id, directory } = await api.submitSweep({ cluster: 'local', definition });
  expect(user.asked).toMatchObject([{ fields: [{ label: 'ASKED', echo: false }] }]);
  await wait(id);
  vi.stubEnv('FROM_HERE', 'hush-secret 3');
  await api.changeSweep({ sweep: id, retry: [0] });
  const [run] = (await wait(id)).runs;
  expect([textOf(run, 'attempts/1/stdout.log'), textOf(run, 'stdout.log'), user.asked.length]).toEqual([
    "hush-secret'1\nhush-secret 2\n",
    'hush-secret 3\nhush-secret 2\n',
    1,
  ]);
  expect(textOf(run, 'stderr.log')).not.toContain('hush-secret');

  const holders = holdersOf('hush-', root);
  expect(holders.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['.env', 'sweep.json', 'script.sh', 'stderr.log']),
  );
  expect(holders.filter(({ mode }) => mode !== 0o600)).toEqual([]);
  expect(['run.sh', 'keys'].map((name) => statSync(`${directory}/files/${name}`).mode & 0o777)).toEqual([0o755, 0o700]);
  expect(holdersOf('hush-secret', cli.home)).toEqual([]);
  await api.readRunScript({ sweep: id, run: 0 });
  await api.readLog({ subject: { sweep: id, run: 0 }, stream: 'stdout' });
  expect(JSON.stringify(await api.listActivity({ cluster: 'local' }))).not.toContain('hush-');
});

test('a secret that is not set is asked for on a terminal, and without one nothing is sent', async () => {
  const { cli, file, wait } = await open({});
  const path = file({ script: 'echo ${#MY_TOKEN}', secrets: 'MY_TOKEN' });
  expect(await cli.run('sweep', 'submit', path, '-c', 'local')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Set MY_TOKEN in the environment'),
  });
  const { child, seen, done } = cli.startOnTerminal(`${process.execPath} ${CLI} sweep submit ${quote(path)} -c local`);
  await expect.poll(() => seen.stdout).toContain('MY_TOKEN:');
  child.stdin.write('typed-token\r');
  expect(await done).toMatchObject({ status: 0, stdout: expect.not.stringContaining('typed-token') });
  const [{ id }, ...others] = await cli.json('sweep', 'list');
  expect([textOf((await wait(id)).runs[0], 'stdout.log'), others]).toEqual(['11\n', []]);
});

test('an export leaves the secrets of set-up lines out, and names them', async () => {
  const { cli } = await open();
  await cli.json('cluster', 'add', 'hpc', '--ssh', 'login', '--setup', 'module load slurm; export HF_TOKEN=hush');
  const { api } = await openApp({ home: cli.home });
  await api.saveSetup({ cluster: 'hpc', name: 'torch', lines: 'export OMP_NUM_THREADS=4 DB_PASSWORD="a hush"' });
  const { stdout, stderr } = await cli.run('cluster', 'export');
  expect(JSON.parse(stdout).profiles).toMatchObject([
    {
      ssh: { setup: 'module load slurm; export HF_TOKEN="$HF_TOKEN"' },
      setups: { torch: 'export OMP_NUM_THREADS=4 DB_PASSWORD="$DB_PASSWORD"' },
    },
  ]);
  expect(stderr).toMatch(/"torch" of hpc: DB_PASSWORD.*set-up line of hpc: HF_TOKEN/s);
});
