import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync, statSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { SPREAD_EDGES } from '../../../src-main/contract/telemetry';
import type { DatasetFilter, DatasetPage } from '../../../src-main/contract/api/telemetry';
import { STATES } from '../../../src-main/contract/jobs';
import { clockOffset } from '../../../src-main/features/telemetry/dataset/clock-offset';
import { Cli } from '../../support/cli';
import { openApp, problemOf, scratch, writeIn } from '../../support/fixtures';
import * as synthetic from '../../support/synthetic-dataset';

const { cpuPath, gpuPath, logText, memoryPerNode, NODES, SPIKE, startOf } = synthetic;
const MIB = 2 ** 20;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const everyFile = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => [
    name,
    statSync(join(folder, name)).mtimeMs,
  ]);

async function open(count = 300) {
  const folder = join(scratch(), 'part=1 [a]');
  const truth = synthetic.writeSyntheticDataset(folder, count);
  const { api, home } = await openApp();
  const location = { cluster: 'local', folder };
  const list = (filter: DatasetFilter = {}, page: Partial<DatasetPage> = {}) =>
    api.listDatasetJobs({
      ...location,
      filter,
      sort: { key: 'id', descending: false },
      offset: 0,
      limit: 1000,
      ...page,
    });
  const read = (datasetJob: string, query = {}) =>
    api.readTelemetry({ source: { cluster: 'local', dataset: folder, datasetJob }, ...query });
  return { ...truth, folder, api, home, location, list, read, reopen: () => api.openDataset(location) };
}

test('the command counts and lists jobs, reads one, and writes nothing into the folder', async () => {
  const { folder, jobs, home } = await open();
  const [cli, before] = [new Cli(home), everyFile(folder)];
  const count = (state: string) => jobs.filter((job) => job.state === state).length;
  expect(await cli.json('dataset', folder)).toMatchObject({
    jobs: 300,
    gpuJobs: jobs.filter(({ gpus }) => gpus > 0).length,
    states: Object.fromEntries(STATES.map((state) => [state, count(state)])),
    jobsWithCpuFiles: 3,
    jobsWithGpuFiles: 2,
    warnings: [],
  });
  const { stdout } = await cli.run('dataset', folder, '--with-files', '--gpu', '--sort', 'gpus', '--descending');
  expect(stdout).toMatch(/^ID .*\n123456789012 +completed .* 166 GiB +cpu,gpu +vgg16 .*\n1234567890123 .*\n$/);
  expect((await cli.json('telemetry', folder, '--job', jobs[1].id)).streams).toHaveLength(5);
  expect(await cli.run('telemetry', folder, '--job', '12345678901')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('There is no job 12345678901 '),
  });
  expect(everyFile(folder)).toEqual(before);
});

test('every row of the log is decoded to the job that it was made from', async () => {
  const { jobs, list, api, location } = await open(900);
  const sorted = [...jobs].sort((a, b) => Number(a.id) - Number(b.id));
  expect(await list()).toMatchObject(
    sorted.map((job) => ({
      ...{ id: job.id, user: job.user, state: job.state, label: job.label, cpus: job.cpus, gpus: job.gpus },
      arrayId: job.arrayIndex && '41161693674',
      arrayIndex: job.arrayIndex,
      waitSeconds: job.waitSeconds,
      elapsedSeconds: job.waitSeconds === null ? null : job.runSeconds,
      nodes: job.waitSeconds === null ? [] : job.nodes,
      timeLimitSeconds: job.runSeconds > 43_200 ? null : 43_200,
      memoryBytesPerNode: memoryPerNode(job) * MIB,
      memoryBytesPerCpu: job.isPerCpu ? job.memoryMiB * MIB : null,
      exitCode: job.state === 'completed' ? 0 : job.waitStatus === 256 ? 1 : null,
      signal: job.state === 'cancelled' ? 15 : null,
    })),
  );
  expect((await list({ state: 'pending' }))[0].schedulerState).toBe('PENDING+REQUEUED');

  const ids = (some: { id: string }[]) => some.map(({ id }) => id);
  const byGpus = { sort: { key: 'gpus', descending: true }, limit: 450 } as const;
  const pages = [...(await list({}, byGpus)), ...(await list({}, { ...byGpus, offset: 450 }))];
  expect(ids(pages).sort()).toEqual(ids(jobs).sort());
  expect(pages.map(({ gpus }) => gpus)).toEqual(jobs.map(({ gpus }) => gpus).sort((a, b) => b - a));
  expect(ids(await list({ label: 'vgg16', state: 'completed' }))).toEqual(
    ids(sorted.filter(({ label, state }) => label === 'vgg16' && state === 'completed')),
  );
  expect(ids(await list({ search: NODES[9] }))).toEqual(
    ids(sorted.filter(({ nodes, waitSeconds }) => waitSeconds !== null && nodes.includes(NODES[9]))),
  );
  expect(await list({ search: "' OR 1=1 --" })).toEqual([]);

  const onGpus = jobs.filter(({ gpus }) => gpus > 0);
  const waits = onGpus.flatMap(({ waitSeconds }) => waitSeconds ?? []).sort((a, b) => a - b);
  const figures = await api.measureDataset({ ...location, filter: { gpu: true } });
  expect([figures.jobs, figures.wait.median]).toEqual([
    onGpus.length,
    mean([waits[(waits.length - 1) >> 1], waits[waits.length >> 1]]),
  ]);
  expect(figures.wait.counts[SPREAD_EDGES.indexOf(60)]).toBe(waits.filter((wait) => wait >= 60 && wait < 120).length);
  expect(figures.run.counts.reduce((sum, count) => sum + count)).toBe(waits.length);
});

test("a job has all its steps and all its nodes' GPUs, on the log's clock", async () => {
  const { jobs, cpuUse, read, api, location } = await open();
  const { streams, notes, allocation } = await read(jobs[0].id);
  expect(streams.map(({ step, node, gpu }) => step ?? `${node} ${gpu}`)).toEqual([
    ...['batch', '2', '10', '-1'],
    ...NODES.slice(0, 2).flatMap((node) => [`${node} 0`, `${node} 1`]),
  ]);
  expect(streams[1].metrics.cpuPercent?.mean).toBeCloseTo(mean(cpuUse[0]['2']), -2);
  expect(streams.map(({ startedAt }) => startedAt! - startOf(jobs[0]))).toEqual([0, 0, 0, 0, 2, 2, 2, 2]);
  expect(notes).toContainEqual(expect.stringContaining('GPU clock was 5 hours behind'));
  expect(allocation).toMatchObject({ nodes: 2, cpus: 40, gpus: 4, memoryBytesPerNode: 170_000 * MIB });

  // The range comes first here, before anything has shown the clock's offset.
  const spikeAt = startOf(jobs[1]) + SPIKE.seconds;
  const peak = async (from: number) =>
    (await read(jobs[1].id, { range: { from, to: from + 10 } })).streams.at(-1)?.metrics.powerWatts?.max;
  expect(await peak(spikeAt - 5)).toBe(SPIKE.watts);
  expect(await peak(spikeAt + 20)).toBeLessThan(200);
  expect((await read(jobs[1].id)).notes).toContainEqual(expect.stringContaining('4 hours behind'));

  const steps = await api.readDatasetSteps({ ...location, job: jobs[2].id });
  expect(steps.map(({ step, metrics }) => [step, metrics.cpuPercent?.max])).toEqual(
    ['batch', '2', '10', '-1'].map((step) => [step, Math.max(...cpuUse[2][step])]),
  );
});

test.each([
  ['agrees', [5, 990], 0],
  ['covers a part of a job that is longer than the offset', [3600, 7200], 0, 86_400],
  ['is 5 hours behind a long job', [-18_000, 60_000], 18_000, 78_000],
  ['is 5 hours behind until summer time begins', [-18_000, 63_600], 18_000, 78_000],
  ['is 4 hours behind and starts late', [-12_400, -11_400], 14_400, 3000],
  ['could be either', [-10_000, -9000], null, 86_400],
  ['is off by something else', [-7200, -6200], null],
] as [string, number[], number | null, number?][])('a clock that %s', (_, [from, to], offset, seconds = 1000) => {
  expect(clockOffset({ from, to }, { from: 0, to: seconds })).toBe(offset);
});

test('node data is indexed only when asked for, and keeps its peaks and gaps', async () => {
  const { api, location, loads, jobs } = await open();
  const nodes = (withData: boolean) => api.listDatasetNodes({ ...location, withData });
  expect((await nodes(false)).isIndexed).toBe(false);
  const { samples, metrics } = await api.readDatasetNode({ ...location, node: NODES[3], points: 60 });
  const [load, peak] = [mean(loads[NODES[3]]), Math.max(...loads[NODES[3]])];
  expect([samples, metrics]).toMatchObject([
    1200,
    { load: { max: peak, mean: expect.closeTo(load) }, users: { min: 1, max: 2 }, processes: { min: 12, max: 42 } },
  ]);
  expect(metrics.load?.points?.map(([, value]) => value)).toEqual(expect.arrayContaining([peak, null]));
  expect((await nodes(false)).nodes[3]).toMatchObject({
    name: NODES[3],
    jobs: jobs.filter((job) => job.waitSeconds !== null && job.nodes.includes(NODES[3])).length,
    meanLoad: expect.closeTo(load),
  });
  const range = { from: synthetic.NEW_YEAR, to: synthetic.NEW_YEAR + 3600 };
  expect((await api.readDatasetNode({ ...location, node: NODES[3], range })).samples).toBe(13);
});

test('a partial download works, and what arrives later is noticed', async () => {
  const { folder, jobs, reopen, read, list, cpuUse } = await open();
  renameSync(join(folder, 'slurm-log.csv'), join(folder, 'later'));
  for (const name of [cpuPath(jobs[0], 'timeseries'), gpuPath(jobs[0], NODES[1])]) rmSync(join(folder, name));
  writeIn(folder, gpuPath(jobs[1], NODES[0]), '');
  mkdirSync(join(folder, 'gpu/0099'));
  expect(await reopen()).toMatchObject({ jobs: 3, log: null, states: { unknown: 3 } });
  const partial = await read(jobs[0].id);
  expect(partial.streams[0].metrics.cpuPercent?.max).toBe(Math.max(...cpuUse[0].batch));
  expect([partial.streams.length, partial.allocation]).toEqual([6, null]);
  expect(partial.notes.join()).toMatch(/series is missing.*5 hours behind the CPU samples/);
  expect((await read(jobs[1].id)).notes.join()).toMatch(/\.csv is empty/);

  renameSync(join(folder, 'later'), join(folder, 'scheduler-log.csv'));
  synthetic.writeGpuFiles(folder, jobs[1], 0);
  synthetic.writeCpuFiles(folder, { ...jobs[2], id: jobs[7].id });
  expect(await reopen()).toMatchObject({ jobs: 300, log: 'scheduler-log.csv', jobsWithCpuFiles: 4 });
  expect((await read(jobs[0].id)).notes.join()).toMatch(/lacks the GPU file of 1 node/);
  expect((await read(jobs[1].id)).notes.join()).not.toMatch(/clock/);

  for (const name of ['cpu', 'gpu']) rmSync(join(folder, name), { recursive: true });
  writeIn(folder, 'tres-mapping.txt', 'tres_id,resource_type\n1001,license/matlab\n1002,gres/gpu:volta\n');
  const volta = jobs.filter(({ gpus, gpuTres }) => gpus > 0 && gpuTres === 1002);
  expect(await reopen()).toMatchObject({ gpuJobs: volta.length, jobsWithCpuFiles: 0 });
  expect((await list({ search: jobs[0].id }))[0].allocated).toMatchObject({ cpu: 40, 'gpu:volta': 4 });
  expect(await read(jobs[0].id)).toMatchObject({
    streams: [],
    notes: [expect.stringContaining('no CPU or GPU files')],
  });
});

test('the log gives the same jobs however it was saved, and names what was lost', async () => {
  const { folder, jobs, reopen, list, read } = await open(60);
  const text = logText(jobs);
  const [header, ...rows] = text.trimEnd().split('\n');
  const expected = await list();
  const save = (content: string | Buffer) => writeIn(folder, 'slurm-log.csv', content) && reopen();
  const forms: [string, string | Buffer, number][] = [
    ['UTF-16', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'), 0],
    ['semicolons', text.replace(/"([^"]*)"|,/g, (_, quoted) => quoted ?? ';'), 0],
    ['a title', `\ufeffExport of 2021\n\n${header.toUpperCase()}\n${rows.join('\n\n')}\n${','.repeat(28)}\n`, 0],
    ['joined parts', [header, ...rows.slice(0, 9), header, ...rows.slice(9)].join('\r\n'), 0],
    ['signed memory', text.replace(/92233\d{14}/g, (bits) => String(BigInt.asIntN(64, BigInt(bits)))), 0],
    ['blanks', text.replace(/("[^"]*")|,/g, (_, quoted) => quoted ?? ', '), 0],
    ['gzip', gzipSync(text), 0],
    ['bad rows', `${text}oops,1\n${rows[3].slice(0, 70)}\n${rows[4].slice(0, -30)}`, 3],
  ];
  for (const [name, content, skippedRows] of forms) {
    expect(await save(content), name).toMatchObject({
      jobs: 60,
      skippedRows,
      warnings: { length: Math.sign(skippedRows) },
    });
    expect(await list(), name).toEqual(expected);
  }

  for (const round of [() => '9.22337E+18', (bits: string) => `${bits.slice(0, 15)}0000`]) {
    expect((await save(text.replace(/92233\d{14}/g, round))).warnings.join()).toMatch(
      /spreadsheet has rounded mem_req/,
    );
    expect(await list()).toMatchObject(expected.map(({ memoryBytesPerNode }) => ({ memoryBytesPerNode })));
  }
  const zeroed = await save(text.replace(/^\d{12,}/gm, (id) => id.slice(0, 6).padEnd(id.length, '0')));
  expect(zeroed.warnings.join()).toMatch(/spreadsheet has rounded them/);
  const { message } = await problemOf(
    save(text.replace(/^\d{12,}/gm, (id) => Number(id).toExponential(5).toUpperCase())),
  );
  expect(message).toMatch(/spreadsheet has rounded the job ids in slurm-log.csv, as in "1\.\d+E\+1\d"/);
  expect(await read(jobs[2].id)).toMatchObject({ streams: { length: 4 }, notes: [message] });
});

test.each(['23/06/2021 10:00:00', '2021-06-23 10:00:00', '2021-06-23T12:00:00+02:00'])(
  'a log may give times as %s',
  async (stamp) => {
    const [folder, { api }] = [scratch(), await openApp()];
    writeIn(folder, 'slurm-log.csv', `id_job,id_user,state,time_submit,time_start,time_end\n1001,7,0,${stamp},,\n`);
    expect(await api.openDataset({ cluster: 'local', folder })).toMatchObject({
      firstSubmittedAt: Date.UTC(2021, 5, 23, 10) / 1000,
    });
  },
);

test('a load can be cancelled, and a damaged index is made again', async () => {
  const { api, location, home, reopen, list, folder } = await open();
  const loading = api.openDataset({ ...location, token: 'mine' });
  await api.cancelLoading({ token: 'mine' });
  expect((await problemOf(loading)).message).toBe('Loading was cancelled.');
  await reopen();
  const cache = join(home, 'cache', 'tables');
  const indexes = everyFile(cache).filter(([name]) => String(name).endsWith('.parquet'));
  await reopen();
  expect(everyFile(cache)).toEqual(expect.arrayContaining(indexes));
  for (const [name] of indexes) writeIn(cache, String(name), 'damaged');
  expect(await list()).toHaveLength(300);
  const log = join(folder, 'slurm-log.csv');
  appendFileSync(log, `${readFileSync(log, 'utf8').split('\n')[9]}\n`);
  expect((await reopen()).jobs).toBe(301);
});

test.each([
  ['scheduler_data.csv', 'id_array_job,id_job\n1,2\n', /2022 HPCA release/],
  ['notes.txt', 'hello', /not in the layout of the MIT Supercloud Dataset/],
  ['202201/slurm-log.csv', '', /Open the folder 202201/],
  ['slurm-log.csv', 'JobID|State\n12|COMPLETED\n', /not a scheduler log: it has no column id_job/],
])('a folder with %s is refused by its cause', async (name, content, cause) => {
  const [folder, { api }] = [scratch(), await openApp()];
  writeIn(folder, name, content);
  const { kind, message, hint } = await problemOf(api.openDataset({ cluster: 'local', folder }));
  expect([kind, `${message} ${hint}`]).toEqual(['input', expect.stringMatching(cause)]);
});
