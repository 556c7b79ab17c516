import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { quote } from '../../src-main/platform/connection/quote';
import { resultRecords } from '../../src-main/contract/sweeps';
import { openApp, scratch } from '../support/fixtures';
import { ROOT } from '../support/paths';

/** A data folder as the release with these format versions wrote it. Never edit one: add another. */
function restore(name: string) {
  const home = scratch();
  cpSync(`${ROOT}test/fixtures/${name}`, home, { recursive: true });
  for (const entry of readdirSync(home, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())) {
    const path = join(entry.parentPath, entry.name);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('@DATA@', path.endsWith('.sh') ? quote(home) : home));
  }
  return home;
}

const versionIn = (home: string) => readFileSync(`${home}/queue/version`, 'utf8');

test('what format 1 stored opens whole', async () => {
  const { api } = await openApp({ home: restore('data-folder-1') });
  expect(await api.listClusters({})).toMatchObject({
    problem: null,
    clusters: [
      { slots: 2 },
      {
        name: 'hpc',
        root: '$SCRATCH/jobdeck',
        pollSeconds: 120,
        setups: { torch: 'conda activate torch' },
        ssh: { jump: 'gate.example.org', setup: 'module load slurm' },
      },
    ],
  });
  expect(await api.getSweepDraft({ cluster: 'hpc' })).toMatchObject({
    name: 'half done',
    parameters: [{ from: '1e-4' }],
  });
  expect(await api.listTemplates({})).toMatchObject([{ name: 'mine', draft: { name: 'half done' } }]);
  const { theme, route } = await api.getPreferences({});
  const { sweep } = route;
  expect(theme).toBe('dark');

  expect((await api.refreshSweep({ sweep })).runs).toMatchObject([
    { parameters: { size: '0.10', code: '0' }, state: 'completed', attempts: 1 },
    { state: 'failed', exitCode: 3, attempts: 2, jobId: '2_0' },
  ]);
  const subject = { cluster: 'local', job: '1_1' };
  expect((await api.readLog({ subject, stream: 'stdout' })).text).toBe('size 0.10\ncode=3 loss=0.5\n');
  expect((await api.readTelemetry({ source: subject })).streams).toMatchObject([{ samples: 2 }]);
  expect((await api.resumeSweep({ sweep })).counts).toMatchObject({ unsent: 0, pending: 0 });
  expect((await api.queryJobs({ cluster: 'local', arrayIds: ['1'] })).jobs).toMatchObject([
    { exitCode: 0 },
    { exitCode: 3 },
  ]);
  expect(await api.readResults({ sweep, fetch: false })).toMatchObject({
    spec: { format: 'keyvalue' },
    rows: [expect.arrayContaining([0.5, 'completed']), expect.arrayContaining([0.5, 'failed'])],
  });

  const { directory, runs } = await api.getSweep({ sweep });
  await api.deleteSweep({ sweep, keepFolder: true });
  expect((await api.adoptSweep({ cluster: 'local', folder: directory })).runs).toEqual(runs);
});

test('a sweep of format 1 goes on sharing its files, filling its f-strings and leaving out what it did', async () => {
  const { api } = await openApp({ home: restore('shared-files-1') });
  const [{ id: sweep }] = (await api.listSweeps({})).sweeps;
  const results = async (fetch: boolean) => resultRecords(await api.readResults({ sweep, fetch }));
  expect(await results(false)).toMatchObject([{ version: 4, epoch: 1, loss: 0.2, accuracy: 0.7 }]);
  await api.changeSweep({ sweep, retry: [0] });
  await expect.poll(async () => (await api.refreshSweep({ sweep })).runs).toMatchObject([{ state: 'completed' }]);
  expect((await api.readLog({ subject: { sweep, run: 0 }, stream: 'stdout' })).text).toMatch(/^version=4 1\n/);
  expect(await results(true)).toMatchObject([{ revision: 1, runSeconds: expect.any(Number) }]);
});

test('a data folder with workers and a queue of version 2 opens whole, and its waiting run goes on', async () => {
  const { api, home } = await openApp({ home: restore('data-folder-2') });
  const cluster = 'local';
  expect((await api.listClusters({})).clusters[1].roster.workers).toMatchObject([
    { host: 'gpu1', slots: 4 },
    { host: 'me@gpu2:2222', slots: 2 },
  ]);
  expect((await api.readPool({ cluster })).value).toMatchObject({
    paused: true,
    waiting: 1,
    workers: [{ slots: 1 }],
  });
  expect(versionIn(home)).toBe('3\n');
  await api.pausePool({ cluster, paused: false });
  const { sweeps } = await api.listSweeps({});
  expect(sweeps).toHaveLength(2);
  for (const { id: sweep } of sweeps) {
    await expect.poll(async () => (await api.refreshSweep({ sweep })).counts.completed).toBe(1);
    expect((await api.readLog({ subject: { sweep, run: 0 }, stream: 'stdout' })).text).toBe('loss=0.25\n');
  }
});

test('a queue of version 2 in which something runs is left to its own program, and is migrated once it is idle', async () => {
  const home = restore('data-folder-2');
  const programs = `${ROOT}test/fixtures/queue-program-2`;
  cpSync(programs, `${home}/queue`, { recursive: true });
  appendFileSync(`${home}/runs/paused-uwrbe7/runs/0/script.sh`, 'until [ -e go ]; do sleep 0.2; done\n');
  for (const verb of ['set-up 2', 'resume'])
    execFileSync('sh', [`${home}/queue/${readdirSync(programs)[0]}`, ...verb.split(' ')]);
  await expect.poll(() => readdirSync(`${home}/queue/running`)).toHaveLength(1);

  const { api } = await openApp({ home });
  const { id } = await api.submitSweep({ cluster: 'local', definition: { name: 'later', script: 'true' } });
  expect((await api.readPool({ cluster: 'local' })).value).toMatchObject({ waiting: 1, workers: [{ running: 1 }] });
  expect([versionIn(home), readFileSync(`${home}/queue/roster`, 'utf8')]).toEqual(['2\n', 'lease 600\nhead auto\n']);

  writeFileSync(`${home}/runs/paused-uwrbe7/runs/0/go`, '');
  for (const sweep of ['paused-uwrbe7', id])
    await expect
      .poll(async () => (await api.refreshSweep({ sweep })).runs)
      .toMatchObject([{ state: 'completed', attempts: 1 }]);
  await expect.poll(() => api.readPool({ cluster: 'local' }).then(() => versionIn(home))).toBe('3\n');
});
