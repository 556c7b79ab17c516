import { appendFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ActivityLog } from '../../../src-main/platform/connection/activity-log';
import { readText } from '../../../src-main/platform/connection/files';
import { LocalShell } from '../../../src-main/platform/connection/local-shell';
import { MarkerSplitter } from '../../../src-main/platform/connection/marker-splitter';
import { rowsAfter } from '../../../src-main/features/telemetry/recording/counter-log';
import { sampledUsage } from '../../../src-main/features/details/sampled-usage';
import { parseSstat } from '../../../src-main/schedulers/slurm/sstat';
import { parseUsage } from '../../../src-main/schedulers/slurm/usage';
import { RunTelemetry } from '../../../src-main/features/telemetry/recording/run-telemetry';
import { SamplerFile } from '../../../src-main/features/telemetry/recording/sampler-file';
import { thin } from '../../../src-main/features/telemetry/series';
import { displaySpans } from '../../../src-renderer/screens/inspect/log-text';
import { SEEDED } from '../../support/arbitraries';
import { problemOf, scratch, writeIn } from '../../support/fixtures';

const shell = new LocalShell();

test('a stream is cut at its markers however it is chunked', () => {
  const part = fc.stringMatching(/^[MARé\n]{0,12}$/);
  const property = fc.property(fc.array(part, { maxLength: 4 }), fc.integer({ min: 1, max: 9 }), (parts, size) => {
    const bytes = Buffer.from(parts.map((text) => `${text}MARK`).join(''));
    const splitter = new MarkerSplitter('MARK');
    for (let at = 0; at < bytes.length; at += size) splitter.push(bytes.subarray(at, at + size));
    expect(splitter.parts.map(String)).toEqual(parts);
  });
  fc.assert(property, SEEDED);
});

test('a command that hangs is given up, by name', async () => {
  expect((await problemOf(shell.run({ label: 'Napping', script: 'sleep 60', timeoutSeconds: 1 }))).message).toBe(
    'Napping got no answer within 1 s.',
  );
});

test('a command that repeats does not push the others out of the activity log', async () => {
  const log = new ActivityLog();
  const outcome = async () => ({ stdout: Buffer.alloc(0), stderr: '', exitCode: 0 });
  for (const label of ['Submitting', ...Array(1500).fill('Reading a log')])
    await log.record({ label, script: ':' }, outcome);
  expect([log.since(0).length, log.since(0)[0].label]).toEqual([1000, 'Submitting']);
});

describe('reading a log', () => {
  test('pieces join into the whole text, with no character cut in two', async () => {
    const text = 'aé😀€\n'.repeat(5);
    const path = writeIn(scratch(), '-log', text);
    let [read, end] = ['', 0];
    while (end < Buffer.byteLength(text)) {
      const chunk = await readText(shell, path, 7, end);
      [read, end] = [read + chunk.text, chunk.end];
    }
    expect(read).toBe(text);
    expect((await readText(shell, path, 6)).text).toBe('€\n');
  });

  test('a file that is missing, grows, or is cut short', async () => {
    const path = `${scratch()}/log`;
    expect(await readText(shell, path, 99)).toMatchObject({ exists: false });
    writeFileSync(path, 'one\n');
    appendFileSync(path, 'two\n');
    expect(await readText(shell, path, 99, 4)).toMatchObject({ text: 'two\n', start: 4, end: 8 });
    writeFileSync(path, 'new');
    expect(await readText(shell, path, 99, 8)).toMatchObject({ text: 'new', start: 0 });
  });

  test('escapes go, and a progress bar shows its last state', () => {
    expect(
      displaySpans('\x1b[1;31mred\x1b[m\x1b]0;title\x07\r\n10%\r50%\r100%\r\x1b[K\n\x1b[48;5;1;38;2;0;200;0mend'),
    ).toEqual([
      { text: 'red', colour: '--bad', isBold: true },
      { text: '\n100%\n', colour: null, isBold: false },
      { text: 'end', colour: '--good', isBold: false },
    ]);
  });
});

describe('samples', () => {
  test('thinning keeps the highest and the lowest sample, in order and within the limit', () => {
    const values = fc.array(fc.option(fc.integer({ min: 0, max: 1000 }), { freq: 20 }), {
      minLength: 1,
      maxLength: 300,
    });
    const property = fc.property(values, fc.integer({ min: 2, max: 40 }), (samples, limit) => {
      const kept = thin(
        samples.map((value, time) => [time, value]),
        limit,
      );
      const extremes = (all) => [Math.min, Math.max].map((pick) => pick(...all.filter((value) => value !== null)));
      expect(kept.length).toBeLessThanOrEqual(limit);
      expect(extremes(kept.map(([, value]) => value))).toEqual(extremes(samples));
      expect(kept.map(([time]) => time)).toEqual(kept.map(([time]) => time).sort((a, b) => a - b));
    });
    fc.assert(property, SEEDED);
  });

  test('the mean is over time, though the first samples come faster', () => {
    const file = new SamplerFile('cpu-n1.csv');
    file.append(Buffer.from('time,cpuPercent,cpuSeconds\n0,,\n1,100,1\n3,100,2\n10,0,0\n'));
    expect(file.streams({})[0].metrics).toMatchObject({ cpuPercent: { mean: 30 }, cpuSeconds: { mean: 1 } });
  });

  test('a missing sample is a gap, and a line being written waits', () => {
    const text = 'time,cpuPercent,rssBytes\n100,,\n101,50,10\n110,,\n111,100,\n112,9';
    const file = new SamplerFile('cpu-n1.csv');
    file.append(Buffer.from(text));
    expect(file.streams({ points: 10 })[0]).toMatchObject({
      samples: 2,
      metrics: {
        cpuPercent: {
          min: 50,
          max: 100,
          mean: 75,
          points: [
            [1, 50],
            [10, null],
            [11, 100],
          ],
        },
        rssBytes: { mean: 10 },
      },
    });
    file.append(Buffer.from(`${text}0,30\n`).subarray(file.bytesRead));
    expect(file.streams({})[0]).toMatchObject({
      samples: 3,
      durationSeconds: 12,
      metrics: { cpuPercent: { mean: 80 } },
    });
  });

  const streamsOf = (name: string, lines: string[], query = {}) => {
    const file = new SamplerFile(name);
    file.append(Buffer.from(`${lines.join('\n')}\n`));
    return file.streams(query);
  };

  test('a range has figures of its own, and points that reach past both edges', () => {
    const rows = Array.from({ length: 1000 }, (_, second) => `${5000 + second},${second === 150 ? 999 : second}`);
    const query = { points: 10, range: { from: 5100.5, to: 5200.5 } };
    const [{ metrics, ...whole }] = streamsOf('cpu-n1.csv', ['time,cpuPercent', ...rows], query);
    const { points, ...figures } = metrics.cpuPercent;
    expect(whole).toMatchObject({ samples: 1000, startedAt: 5000, durationSeconds: 999 });
    expect(figures).toMatchObject({ min: 101, max: 999, p95: 196 });
    expect([points.length, points[0], points.at(-1)]).toEqual([10, [100, 100], [201, 201]]);
    expect(points).toContainEqual([150, 999]);
  });

  test('each GPU is a stream, whose energy leaves out failed readings and pauses', () => {
    const rounds = (...times: number[]) => times.flatMap((time) => [`${time},0,,100`, `${time},3,50,300`]);
    const lines = ['time,gpu,gpuPercent,powerWatts', ...rounds(0, 10), '20,,,', ...rounds(30, 40, 900, 910)];
    const [first, second] = streamsOf('gpu-n1.csv', lines, { points: 99 });
    expect(first).toMatchObject({ kind: 'gpu', gpu: '0', samples: 6, unavailable: ['gpuPercent'], energyJoules: 3000 });
    expect(second.metrics.gpuPercent.points.map(([, value]) => value)).toEqual([50, 50, null, 50, 50, null, 50, 50]);
    expect(streamsOf('gpu-n1.csv', lines, { range: { from: 5, to: 35 } })[1].energyJoules).toBe(3000);
  });

  test('a live chart fetches only new bytes, and shows the last ones while the link is down', async () => {
    const [home, path] = [scratch(), scratch()];
    const file = writeIn(path, 'cpu-n1.csv', `time,cpuPercent\n${'1,100\n'.repeat(500)}not a row\n`);
    let fetched = 0;
    const run = async (command) => {
      const outcome = await shell.run(command);
      fetched = outcome.stdout.length;
      return outcome;
    };
    const down = () => Promise.reject(new Error('No link.'));
    const read = (runs: RunTelemetry, link) =>
      runs.read({ cluster: { id: 'c', link }, path, revision: '' }, { points: 9 });
    const runs = new RunTelemetry(home);
    await read(runs, { run });
    appendFileSync(file, '2,50\n');
    const { streams, skippedRows } = await read(runs, { run });
    expect([streams[0].samples, skippedRows, fetched < 60]).toEqual([501, 1, true]);
    for (const reader of [runs, new RunTelemetry(home)])
      expect(await read(reader, { run: down })).toMatchObject({ streams, problem: { message: expect.any(String) } });
  });

  test("sstat's totals become amounts per sample, and a closed app leaves a gap", () => {
    const rows: string[] = [];
    for (const [time, cpu] of [
      [0, '23:59:30'],
      [60, '1-00:01:30'],
      [960, '1-00:20:00'],
      [1020, '1-00:21:00'],
    ] as const) {
      const output = `7.extern|cpu=00:00:00,mem=0|\n7.0|cpu=${cpu},fs/disk=${time},mem=2048K,pages=0,vmem=4M|fs/disk=1\n`;
      for (const step of parseSstat(output)) rows.push(...rowsAfter(rows.at(-1), time, step, 60));
    }
    const [{ step, metrics }] = streamsOf('step-0.csv', rows, { points: 99 });
    expect(metrics.cpuPercent.points.map(([, value]) => value)).toEqual([200, null, null, 100]);
    expect([step, metrics.readBytes.max, metrics.rssBytes.min]).toEqual(['0', 60, 2 ** 21]);
  });

  test("a run's use leaves out the sampler's step, and the nodes of an earlier attempt", async () => {
    const steps = '7.0|00:09|900M|4||0|60|jobdeck-sampler\n7.1|01:00|1M|1||0|60|a|b';
    expect(parseUsage(steps, { hasTotals: false, intervalSeconds: 30 }).get('7')).toMatchObject({
      cpuSeconds: 60,
      peakBytes: 2 ** 20,
    });
    const sweep = scratch();
    writeIn(sweep, 'runs/0/status.tsv', 'start\t1\t7\t0\ta,b\t-\nstart\t9\t7\t1\tb,c\t-\n');
    for (const [node, rows] of Object.entries({ a: '2,1,1,1000', b: '2,1,1,1000\n9,,,\n10,1,2,20', c: '10,1,3,30' }))
      writeIn(sweep, `runs/0/telemetry/cpu-${node}.csv`, `time,cpuPercent,cpuSeconds,rssBytes\n${rows}\n`);
    expect((await sampledUsage(shell, sweep)).get(0)).toMatchObject({ cpuSeconds: 5, peakBytes: 50 });
  });
});
