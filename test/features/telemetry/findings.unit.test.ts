import { describe, expect, test } from 'vitest';
import { findingsIn, makeTelemetry, streamNames } from '../../../src-main/contract/telemetry';
import { samplesCsv } from '../../../src-renderer/screens/metrics/samples-csv';
import { linesOf, panelsOf, valueAt } from '../../../src-renderer/screens/metrics/lines';
import { ticksIn, within } from '../../../src-renderer/screens/metrics/time-axis';
import { labelAmong } from '../../../src-renderer/state/file-labels';
import { SamplerFile } from '../../../src-main/features/telemetry/recording/sampler-file';

const GIB = 2 ** 30;
const level = (mean, more = {}) => ({ min: 0, mean, p95: mean, max: mean, ...more });
const stream = (metrics, more = {}) => ({
  ...{ kind: 'cpu', node: 'n1', step: null, task: null, gpu: null, samples: 60, startedAt: 1000, durationSeconds: 600 },
  ...{ metrics, unavailable: [], energyJoules: null, ...more },
});
const gpu = (number, percent, more = {}) =>
  stream({ gpuPercent: level(percent) }, { kind: 'gpu', gpu: `${number}`, ...more });
const found = (streams, given = {}) => {
  const allocation = {
    nodes: 1,
    cpus: 1,
    gpus: 0,
    memoryBytesPerNode: 10 * GIB,
    timeLimitSeconds: 7200,
    isLive: true,
    ...given,
  };
  return findingsIn(makeTelemetry({ streams, allocation })).map(({ summary, evidence }) => `${summary} ${evidence}`);
};

describe('findings', () => {
  test('an idle GPU, and one of four at work', () => {
    expect(found([gpu(0, 0)])).toEqual([expect.stringMatching(/^The GPU was idle\. GPU 0 averaged 0 % over 10:00/)]);
    expect(found([gpu(0, 0), gpu(1, 92), gpu(2, 0), gpu(3, 0)])).toEqual([
      expect.stringMatching(/^1 of 4 GPUs worked\. GPU 1 averaged 92 %, while GPU 0, GPU 2, GPU 3 averaged 0 %/),
    ]);
  });

  test('a GPU with bursts is not called idle', () => {
    const bursting = gpu(1, 0, { metrics: { gpuPercent: level(1, { max: 98 }) } });
    expect(found([bursting])).toEqual([expect.stringMatching(/^The GPU worked only in bursts\..* bursts to 98 %/)]);
    expect(found([gpu(0, 0), bursting])).toEqual([
      expect.stringMatching(/^1 of 2 GPUs was idle\. GPU 0 /),
      expect.stringMatching(/^1 of 2 GPUs worked only in bursts\. GPU 1 /),
    ]);
  });

  test('nothing is said of a busy GPU, a short recording, or utilisation that is not available', () => {
    const mig = stream({ gpuMemoryUsedBytes: level(2 * GIB) }, { kind: 'gpu', unavailable: ['gpuPercent'] });
    for (const one of [gpu(0, 80), gpu(0, 0, { durationSeconds: 20 }), mig]) expect(found([one])).toEqual([]);
    expect(panelsOf([makeTelemetry({ streams: [mig] })], [])).toMatchObject([
      { name: 'gpuPercent', isUnavailable: true },
      { name: 'gpuMemoryUsedBytes', isUnavailable: false },
    ]);
  });

  test('one core of 32, unless the others work in bursts or on a node without samples', () => {
    expect(found([stream({ cpuPercent: level(101) })], { cpus: 32 })).toEqual([
      expect.stringMatching(/^1 of 32 cores was busy\. CPU use averaged 101 % of a possible 3200 %/),
    ]);
    expect(found([stream({ cpuPercent: level(600, { p95: 3100 }) })], { cpus: 32 })).toEqual([]);
    expect(found([stream({ cpuPercent: level(101) })], { cpus: 32, nodes: 2 })).toEqual([]);
  });

  test('memory that will reach the limit in time, and not memory that has levelled off', () => {
    const memory = (gibAt) => {
      const points = Array.from({ length: 61 }, (_, step) => [step * 10, gibAt(step * 10) * GIB]);
      return [stream({ rssBytes: level(points.at(-1)[1], { points }) })];
    };
    expect(found(memory((seconds) => seconds / 100))).toEqual([
      expect.stringMatching(/heading for the limit.* 6 GiB of the 10 GiB.* in 6:[34]/),
    ]);
    expect(
      found(
        memory((seconds) => seconds / 100),
        { timeLimitSeconds: 700 },
      ),
    ).toEqual([]);
    expect(found(memory((seconds) => Math.min(4, seconds / 100)))).toEqual([]);
    expect(
      found(
        memory(() => 9.5),
        { isLive: false },
      ),
    ).toEqual([expect.stringMatching(/came close.*95 %/)]);
  });
});

describe('charts', () => {
  const points = [
    [0, 5],
    [10, 7],
    [20, null],
    [90, 9],
  ];
  const whole = makeTelemetry({
    streams: [
      stream({ cpuPercent: level(7, { points }) }, { step: 'batch' }),
      stream({ rssBytes: level(1, { points: [[0, 1]] }) }, { step: '0', startedAt: 1030 }),
    ],
  });

  test('streams are named by what tells them apart, and lie on one axis', () => {
    expect(streamNames([...whole.streams, gpu(1, 0)])).toEqual(['batch', 'step 0', 'GPU 1']);
    expect(linesOf([{ label: 'a', whole, inView: null }]).map(({ offset }) => offset)).toEqual([0, 30]);
  });

  test('the cursor reads nothing in a gap', () => {
    const [
      {
        curves: [curve],
      },
    ] = panelsOf([whole], linesOf([{ label: 'a', whole, inView: null }]));
    expect([3, 8, 60, 89.5, 200].map((seconds) => valueAt(curve, seconds, 1))).toEqual([5, 7, null, 9, null]);
  });

  test('ticks fall on round times, and a zoom stays within the recording', () => {
    const labels = (...args) => ticksIn(...args).map(({ label }) => label);
    expect(labels({ from: 59.85, to: 60.25 }, 3, null)).toEqual(['1:00.0', '1:00.2']);
    expect(labels({ from: 0, to: 7200 }, 2, { origin: 1_600_000_000, isUtc: true })).toEqual(['13:00', '14:00']);
    expect([within({ from: 90, to: 110 }, 100), within({ from: -5, to: 200 }, 100)]).toEqual([
      { from: 80, to: 100 },
      null,
    ]);
  });

  test('the CSV leaves out the lines and the overlaid sources that are off', () => {
    const csvWithout = (off: string, labels: string[]) => {
      const lines = linesOf(labels.map((label) => ({ label, whole, inView: null })));
      const isOn = (key: string) => lines.some((line) => line.key === key && line.keyLabel !== off);
      return samplesCsv(
        labels.map((label) => ({ label, telemetry: whole })),
        null,
        isOn,
      )
        .trim()
        .split('\n');
    };
    expect(csvWithout('batch', ['a'])).toEqual([
      'source,kind,node,step,task,gpu,time,elapsedSeconds,rssBytes',
      'a,cpu,n1,0,,,1030,30,1',
    ]);
    expect(csvWithout('a', ['a', 'b']).map((row) => row.split(',')[0])).toEqual(['source', 'b', 'b', 'b', 'b']);
  });

  test('overlaid files of one name are told apart by their folders, or else their clusters', () => {
    const files = [
      ...['/a/1/logs/gpu.csv', '/a/2/logs/gpu.csv', '/gpu.csv', '/a/cpu.csv'].map((path) => ({ cluster: 'x', path })),
      { cluster: 'y', path: '/a/cpu.csv' },
    ];
    expect(files.map((file) => labelAmong(file, files))).toEqual([
      '1/logs/gpu.csv',
      '2/logs/gpu.csv',
      '/gpu.csv',
      'x: cpu.csv',
      'y: cpu.csv',
    ]);
  });

  test('the CSV has the samples in view, and no formula', () => {
    expect(samplesCsv([{ label: '=x', telemetry: whole }], { from: 5, to: 40 }, () => true).split('\n')).toEqual([
      'source,kind,node,step,task,gpu,time,elapsedSeconds,cpuPercent,rssBytes',
      "'=x,cpu,n1,batch,,,1010,10,7,",
      "'=x,cpu,n1,0,,,1030,30,,1",
      '',
    ]);
  });
});

test("a recording's last sample, which finds the job gone, is no sample, and an idle time within it is", () => {
  const file = new SamplerFile('cpu-n1.csv');
  file.append(Buffer.from('time,cpuPercent,rssBytes\n0,,\n1,100,500\n2,0,0\n3,100,500\n4,0,0\n'));
  expect(file.streams({})).toMatchObject([{ samples: 3, durationSeconds: 3, metrics: { rssBytes: { min: 0 } } }]);
});
