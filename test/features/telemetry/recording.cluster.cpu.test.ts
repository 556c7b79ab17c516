import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { placeNvidiaSmi } from '../../lab/gpu-tools';
import { LAB, onLab } from '../../lab/slurm';
import { openApp } from '../../support/fixtures';
import { expectLoad, placeLoad } from '../../support/known-load';
import { samplingSuite } from '../../support/sampling-suite';
import { shareOfCore, timedBurn } from '../../support/workloads';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

type Lab = Awaited<ReturnType<typeof openLab>>;

const read = ({ cli }: Lab, job: string) => cli.json('telemetry', '-c', 'lab', '--job', job, '--points', '500');
const stepsOf = (job: string) => onLab(`sacct -nP -j ${job} -o JobName,State | sed 1d | sort`).split('\n');
const BUSY = `timeout 100 awk 'BEGIN { while (1) x++ }' & until [ -e go ]; do sleep 0.2; done; kill $!`;

/** Starts a job as its user would without Jobdeck. */
async function startOutside({ root }: Lab, options: string, script: string) {
  writeFileSync(`${root}/job.sh`, `#!/bin/sh\n${script}\n`);
  const id = onLab(`cd ${root}; sbatch --parsable -t 5 -o out ${options} job.sh`);
  await expect.poll(() => onLab(`squeue -h -t all -j ${id} -o %T`)).not.toBe('PENDING');
  return id;
}

samplingSuite(() => openLab({ host: LAB.tcshHost }));

test('a run on two nodes reads as its known load, with only its own GPUs, and runs as it would unsampled', async () => {
  const lab = await openWatchedLab();
  const { root, shims, submit, wait } = lab;
  placeNvidiaSmi(shims, { cards: [0, 1, 2, 3].map((card) => ({ values: { 'utilization.gpu': `${card + 10} %` } })) });
  // Another job has the first GPU of the larger node.
  await startOutside(lab, '-p gpu -w gpu02 --gres=gpu:1', 'sleep 99');
  const { id } = await submit({
    script: `#!/bin/sh
srun sh -c 'case $SLURM_PROCID in 0) ${placeLoad(root)} a 300 3 ;; 2) ${placeLoad(root)} b 400 4 ;; esac'
echo done; exit 3`,
    resources: { partition: 'gpu', nodes: 2, tasksPerNode: 2, extra: ['--gpus-per-task=1'] },
    telemetry: { intervalSeconds: 1 },
  });
  const [run] = (await wait(id)).runs;
  expect(run).toMatchObject({ exitCode: 3, nodes: ['gpu01', 'gpu02'] });
  expect(['stdout', 'stderr'].map((log) => readFileSync(`${run.directory}/${log}.log`, 'utf8'))).toEqual([
    'done\n',
    '',
  ]);
  await expect.poll(() => stepsOf(run.jobId)).toEqual(['batch|FAILED', 'jobdeck-sampler|COMPLETED', 'sh|COMPLETED']);

  const { streams, notes, allocation } = await read(lab, run.jobId);
  expect(streams.map(({ node, gpu, metrics }) => [node, gpu, metrics.gpuPercent?.max])).toEqual([
    ['gpu01', null, undefined],
    ['gpu02', null, undefined],
    ['gpu01', '0', 10],
    ['gpu01', '1', 11],
    ['gpu02', '1', 11],
    ['gpu02', '2', 12],
  ]);
  expect([notes, allocation]).toMatchObject([[], { nodes: 2, cpus: 4, gpus: 4, memoryBytesPerNode: 2000 * 2 ** 20 }]);
  expectLoad(streams[0], `${root}/a.times`, 300);
  expectLoad(streams[1], `${root}/b.times`, 400);
  expect(run.peakMemoryBytes).toBe(streams[0].metrics.rssBytes.max + streams[1].metrics.rssBytes.max);
});

test('a sampler is attached to a job from outside, leaves the login node, and ends with the job', async () => {
  const lab = await openLab();
  const { root, on } = lab;
  const script = `until [ -e go ]; do sleep 0.2; done
srun sh -c '[ $SLURM_PROCID = 0 ] || ${placeLoad(root)} b 300 3 & until [ -e end ]; do sleep 1; done; wait'
echo done; exit 3`;
  const id = await startOutside(lab, '-N 2', script);
  expect(await read(lab, id)).toMatchObject({ streams: [], canRecord: true, allocation: { isLive: true } });
  expect((await on('record', id)).stdout).toContain('on 2 nodes');
  writeFileSync(`${root}/go`, '');
  expect(onLab('ps -u "$(id -un)" -o args= | grep -c "^srun.*jobdeck-sample[r]" || :')).toBe('0');
  expect((await on('record', id)).stdout).toContain('already');
  await expect
    .poll(async () => (await read(lab, id)).streams[1]?.durationSeconds, { interval: 2000 })
    .toBeGreaterThan(14);
  writeFileSync(`${root}/end`, '');
  await expect.poll(() => onLab(`sacct -nPX -j ${id} -o ExitCode`)).toBe('3:0');
  await expect.poll(() => onLab(`ps -A -o args= | grep -c "${root}.*sampler[.]sh" || :`)).toBe('0');
  expect(readFileSync(`${root}/out`, 'utf8')).toBe('done\n');
  const { streams, canRecord } = await read(lab, id);
  expect([streams.map(({ node }) => node), canRecord]).toEqual([['cpu01', 'cpu02'], false]);
  expectLoad(streams[1], `${root}/b.times`, 300);
  expect(streams[0].metrics.rssBytes.max).toBeLessThan(50 * 2 ** 20);
  expect(await on('record', id)).toMatchObject({ status: 1, stderr: expect.stringContaining('only a running job') });
});

test('where no step may be added, sstat is read at the pace of the polls, until the app closes', async () => {
  const lab = await openWatchedLab();
  lab.fault('srun', '[ "$1" != --version ] || exec /usr/bin/srun "$@"\necho "srun: error: Access denied" >&2; exit 1');
  const job = await startOutside(lab, '', BUSY);
  const { app, api } = await openApp({ home: lab.cli.home });
  const profile = (await api.listClusters({})).clusters[1];
  await api.saveCluster({ cluster: profile.id, settings: { ...profile, pollSeconds: 3 } });
  const source = { cluster: profile.id, job };
  expect(await api.startRecording(source)).toMatch(/Access denied.*every 3 s while Jobdeck is open/);
  const began = Date.now();
  const count = (name: string) => lab.calls().filter((call) => call === name).length;
  const [stats, queues] = [count('sstat'), count('squeue')];
  await expect.poll(async () => (await api.readTelemetry({ source })).streams[0]?.samples).toBeGreaterThan(2);
  await app.close();
  const polls = (Date.now() - began) / 3000 + 1;
  expect(count('sstat') - stats).toBeLessThanOrEqual(polls);
  expect(count('squeue') - queues).toBeLessThanOrEqual(polls);

  const { streams, notes } = await read(lab, job);
  expect([streams, notes]).toMatchObject([[{ step: 'batch', node: null }], [expect.stringContaining('counters')]]);
  expect(streams[0].metrics.cpuPercent.mean).toBeGreaterThan(10);
  expect(streams[0].metrics.cpuPercent.mean).toBeLessThan(150);
  expect(streams[0].metrics.rssBytes.max).toBeGreaterThan(2 ** 20);
});

test('an ended job without samples shows its HDF5 profile, and else its totals', async () => {
  const lab = await openWatchedLab();
  lab.fault('sh5util');
  const load = placeLoad(lab.root);
  const sbatch = (options: string, name: string) =>
    onLab(`sbatch --parsable -t 5 -o /dev/null ${options} --wrap '${load} ${name} 300 3'`);
  const [profiled, plain] = [sbatch('--profile=task --acctg-freq=task=1', 'a'), sbatch('', 'b')];
  await expect.poll(() => onLab(`sacct -nP -j ${profiled},${plain} -o State | sort -u`)).toBe('COMPLETED');

  const { streams, notes } = await read(lab, profiled);
  expect(notes[0]).toContain('profile');
  const batch = streams.find(({ step }) => step === 'batch');
  expect(Math.abs(batch.metrics.rssBytes.max / (300 * 2 ** 20) - 1)).toBeLessThan(0.1);
  expect((await read(lab, profiled)).streams).toEqual(streams);
  expect(lab.calls().filter((call) => call === 'sh5util')).toHaveLength(2);
  expect(onLab(`ls ${LAB.folder}/profile/"$(id -un)" | grep -c '^${profiled}_'`)).not.toBe('0');

  const bare = await read(lab, plain);
  expect(bare).toMatchObject({ streams: [], canRecord: false, notes: [expect.stringContaining('did not submit')] });
  expect(Object.fromEntries(bare.totals)).toMatchObject({
    'CPU time': expect.stringMatching(/^0:0[1-6] /),
    'Peak memory': expect.stringMatching(/^3[0-2]\d MiB \(3\d % of the request\)$/),
  });
});

test('the ranks of srun are sampled with the run', async () => {
  const { cli, submit, wait } = await openLab();
  const { id, runs } = await submit({
    script: `srun bash <<'END'\n${timedBurn(4)}\nEND`,
    telemetry: { intervalSeconds: 1 },
  });
  await wait(id);
  const [{ node, metrics }] = (await cli.json('telemetry', '-c', 'lab', '--job', runs[0].jobId)).streams;
  expect(node).toBe('cpu01');
  expect(metrics.cpuPercent.max).toBeGreaterThan(70 * shareOfCore(runs[0], 4));
});
