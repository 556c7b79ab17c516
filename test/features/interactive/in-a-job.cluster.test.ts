import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CONDA_PREFIX, hasCondaPrograms } from '../../../scripts/tools.js';
import { LAB, onLab } from '../../lab/slurm';
import { freePort } from '../../lab/sshd';
import { Cli } from '../../support/cli';
import { openApp, problemOf, scratch, writeIn } from '../../support/fixtures';
import { openLab } from '../../support/slurm-profile';
import { openTerminal, run, runCell } from '../../support/terminals';

const cluster = 'lab';
const steps = () => onLab('squeue --steps --noheader --format=%j');
const asAnother = (script: string) =>
  run('setpriv', ['--reuid=65534', '--regid=65534', '--clear-groups', 'sh', '-c', script]);

test('a terminal and a command in a job have its variables, folder and GPUs, and leave nothing behind', async () => {
  const { cli, submit, until, on, root } = await openLab();
  const script = `export NOTE="it's \\$5"; cd ${root}; sleep 300; :`;
  const { id, runs } = await submit({
    script,
    resources: { partition: 'gpu', gpus: 2, gpuModel: 'a100' },
    repeats: 3,
    maxConcurrent: 1,
  });
  const [job, waiting] = runs.map(({ jobId }) => jobId);
  await until(id, ['running', 'pending', 'pending']);
  const opened = await openApp({ home: cli.home });
  const terminal = await openTerminal(opened, { cluster, job });
  await terminal.type('echo "[$SLURM_ARRAY_TASK_ID $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES $NOTE $PWD]"\r');
  await terminal.shows(`[0 gpu02 0,1 it's $5 ${root}]`);
  await opened.api.resizeTerminal({ id: terminal.id, size: { columns: 77, rows: 11 } });
  await terminal.type('until stty size | grep 77; do sleep 0.2; done; sleep 200\r');
  await terminal.shows('11 77');
  await terminal.type('\x03echo $((6 * 7))\r');
  await terminal.shows('42');

  const command = new Cli(cli.home).start(
    'shell',
    '-c',
    'lab',
    job,
    '--',
    'sh',
    '-c',
    'cksum; echo "$NOTE" >&2; exit 7',
  );
  const bytes = randomBytes(200_000);
  command.child.stdin.end(bytes);
  const sum = (await run('cksum', [writeIn(cli.home, 'bytes', bytes)])).stdout.replace(/ \/.*/, '');
  expect(await command.done).toEqual({ status: 7, stdout: sum, stderr: expect.stringContaining("it's $5\n") });
  expect(await on('shell', waiting)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('only a running job'),
  });

  expect(steps()).toContain('jobdeck-terminal');
  await opened.app.close();
  await expect.poll(steps).not.toContain('jobdeck-terminal');
  await until(id, ['running', 'pending', 'pending']);
});

test("a job's port is forwarded, and ssh, scp and rsync get into it, with the app and without", async () => {
  const { cli, submit, until, root } = await openLab();
  const port = await freePort();
  const script = `cd ${root}; echo hello >page; echo "Serving at http://localhost:${port}/page." >&2; python3 -m http.server -b 127.0.0.1 ${port}`;
  const { id, runs } = await submit({ script, resources: { partition: 'gpu', gpus: 1 } });
  const address = { cluster, job: runs[0].jobId };
  await until(id, ['running']);
  const home = scratch();
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const config = writeIn(home, '.ssh/config', 'Host *\n  ProxyJump nowhere.invalid\n');
  const { api, app } = await openApp({ home: cli.home, resident: true });
  await expect.poll(() => api.findServedPages({ subject: address, nodes: [] })).toEqual([{ port, path: '/page' }]);
  const { localPort } = await api.forwardPort({ ...address, port });
  const url = `http://127.0.0.1:${localPort}/page`;
  await expect.poll(() => fetch(url).then((reply) => reply.text(), String)).toBe('hello\n');
  expect((await run('ss', ['-Hltn', `sport = ${localPort}`])).stdout).toMatch(
    /^LISTEN +\d+ +\d+ +127\.0\.0\.1:\d+ +\S+\s*$/,
  );
  expect((await asAnother(`/usr/bin/python3 -c "import urllib.request as u; u.urlopen('${url}')"`)).stderr).toMatch(
    /reset|closed/,
  );

  const entry = await api.saveSshEntry(address);
  expect([entry.missingLine, readFileSync(config, 'utf8')]).toEqual([
    `Include "${cli.home}/ssh/config"`,
    'Host *\n  ProxyJump nowhere.invalid\n',
  ]);
  await api.includeSshEntries({});
  await api.includeSshEntries({});
  expect(readFileSync(config, 'utf8')).toBe(`${entry.missingLine}\n\nHost *\n  ProxyJump nowhere.invalid\n`);
  const ssh = (file: string, ...args: string[]) => run('ssh', ['-F', file, entry.host, ...args]);
  const facts = { status: 0, stdout: `${address.job} 0\n`, stderr: '' };
  expect(await ssh(config, 'echo $SLURM_JOB_ID $CUDA_VISIBLE_DEVICES')).toEqual(facts);
  const bytes = randomBytes(3_000_000);
  expect((await run('scp', ['-F', config, writeIn(home, 'up', bytes), `${entry.host}:${root}/up`])).status).toBe(0);
  await run('rsync', ['-e', `ssh -F "${config}"`, `${entry.host}:${root}/up`, `${home}/down`]);
  expect(readFileSync(`${home}/down`).equals(bytes)).toBe(true);
  const stranger = await run('ssh', [
    '-F',
    writeIn(home, 'other', entry.text.replace(/IdentityFile .*/, `IdentityFile ${LAB.folder}/ssh/id_ed25519`)),
    entry.host,
    'true',
  ]);
  expect(stranger).toMatchObject({ status: 255, stderr: expect.stringContaining('Permission denied') });
  expect(['', 'key', 'host_key'].map((name) => statSync(`${cli.home}/ssh/${name}`).mode & 0o077)).toEqual([0, 0, 0]);

  const printed = writeIn(
    home,
    'printed',
    (await new Cli(cli.home).run('ssh-config', '-c', 'lab', address.job)).stdout,
  );
  expect(await ssh(printed, 'echo $SLURM_JOB_ID $CUDA_VISIBLE_DEVICES; squeue -hs -o %j | grep -c terminal')).toEqual({
    ...facts,
    stdout: `${facts.stdout}1\n`,
  });
  await app.close();
  await expect.poll(steps).not.toContain('jobdeck-terminal');
  expect(readFileSync(`${cli.home}/ssh/config`, 'utf8')).not.toContain('Host');
  expect(await ssh(printed, 'echo $SLURM_JOB_ID $CUDA_VISIBLE_DEVICES')).toEqual(facts);
});

test.runIf(hasCondaPrograms())(
  "a notebook outlasts the link, opens from another computer, and is no other account's",
  async () => {
    const { cli, root } = await openLab();
    writeIn(root, 'jupyter_lab_config.py', "c.IdentityProvider.token = ''\nc.ServerApp.port = 9999\n");
    const setup = ['--setup', `export PATH=${CONDA_PREFIX}/bin:$PATH`, '--setup', `export JUPYTER_CONFIG_DIR=${root}`];
    const { id } = await cli.json(
      'interactive',
      'start',
      'jupyter',
      '-c',
      'lab',
      '--set',
      'partition=gpu',
      '--set',
      'gpus=1',
      ...setup,
    );
    const { api } = await openApp({ home: cli.home });
    await expect
      .poll(() => api.listInteractive({ cluster, fresh: true }))
      .toMatchObject([{ id, state: 'running', endsAt: expect.any(Number) }]);
    const url = await api.openInteractive({ id });
    const { origin, searchParams } = new URL(url);
    const token = searchParams.get('token')!;
    expect(await runCell(url, 'import os; print(os.environ["CUDA_VISIBLE_DEVICES"], 6 * 7)')).toBe('0 42\n');
    expect([token.length, (await fetch(`${origin}/api/kernels`)).status]).toEqual([48, 403]);

    const { runs, directory } = await api.getSweep({ sweep: id });
    const socket = /JOBDECK_SOCKET='(.*)'/.exec(readFileSync(`${runs[0].directory}/.environment`, 'utf8'))![1];
    await run('chmod', ['go+x', root]);
    const tried = await asAnother(`ls ${socket}; grep -rl ${token.slice(0, 20)}'.' "${directory}"`);
    expect([tried.stdout, tried.stderr]).toEqual(['', expect.stringContaining(`'${socket}': Permission denied`)]);
    const [key] = readFileSync(`${cli.home}/ssh/host_key`, 'utf8').split('\n').slice(3);
    const logs = ['stdout', 'stderr'].map((name) => readFileSync(`${runs[0].directory}/${name}.log`, 'utf8'));
    const visible = [
      (await run('ps', ['-Aww', '-o', 'args='])).stdout,
      JSON.stringify(await api.listActivity({ cluster, since: 0 })),
      ...logs,
    ].join();
    expect([visible.includes(token), visible.includes(key), visible.includes('Opening jupyter')]).toEqual([
      false,
      false,
      true,
    ]);

    await api.disconnect({ cluster });
    await expect
      .poll(() =>
        fetch(url).then(
          () => 'answers',
          () => 'is cut off',
        ),
      )
      .toBe('is cut off');
    await api.connect({ cluster });
    expect(await (await fetch(`${origin}/api/kernels?token=${token}`)).json()).toHaveLength(1);

    const other = new Cli(scratch());
    await other.json(
      'cluster',
      'import',
      writeIn(other.home, 'export.json', (await cli.run('cluster', 'export')).stdout),
    );
    const opening = other.start('interactive', 'open', id);
    await expect.poll(() => opening.seen.stdout).toContain(token);
    expect(await runCell(opening.seen.stdout.trim(), 'print("again")')).toBe('again\n');
    opening.child.kill('SIGINT');
    expect((await opening.done).status).toBe(0);
    await other.json('interactive', 'stop', id);
    await expect
      .poll(() => api.listInteractive({ cluster, fresh: true }))
      .toMatchObject([{ state: 'cancelled', problem: null }]);
    expect([(await problemOf(api.openInteractive({ id }))).message, await cli.json('sweep', 'list')]).toEqual([
      expect.stringContaining('only a running job'),
      [],
    ]);
  },
);

test('a run is debugged in a new job with its resources, variables and files, and its own folder stays as it is', async () => {
  const { cli, submit, wait, root } = await openLab();
  writeIn(cli.home, 'src/model.txt', 'as submitted');
  vi.stubEnv('API_KEY', 'hush');
  const script = `#SBATCH -o ${root}/log-{index}\n#SBATCH --gres=gpu:1\necho "<{rate} {index} $SLURM_ARRAY_TASK_ID $API_KEY $STAGE $CUDA_VISIBLE_DEVICES $(cat src/model.txt)>" | tee result; exit 3`;
  const definition = {
    script,
    parameters: { rate: ['0.1', '0.2'] },
    setup: 'STAGE=ready',
    files: ['src'],
    secrets: ['API_KEY'],
    resources: { partition: 'gpu' },
  };
  const { id, runs } = await wait((await submit(definition)).id);
  vi.unstubAllEnvs();
  writeIn(cli.home, 'src/model.txt', 'changed since');
  const folder = () =>
    [
      ...readdirSync(runs[1].directory, { recursive: true }).map((name) => `${runs[1].directory}/${name}`),
      `${root}/log-1`,
    ].map((path) => [path, statSync(path).mtimeMs]);
  const before = folder();

  const opened = await openApp({ home: cli.home });
  const debugging = await opened.api.debugRun({ sweep: id, run: 1 });
  await expect
    .poll(() => opened.api.listInteractive({ cluster, fresh: true }))
    .toMatchObject([{ kind: 'debug', state: 'running' }]);
  const terminal = await openTerminal(opened, { cluster, interactive: debugging.id });
  await terminal.shows(/\$ \/bin[^]*script\.sh"$/);
  expect(terminal.screen()).not.toContain('<0.2');
  await terminal.type('; echo "status $?"\r');
  await terminal.shows(/<0\.2 1 1 hush ready \d as submitted>\nstatus 3/);
  expect(folder()).toEqual(before);
});
