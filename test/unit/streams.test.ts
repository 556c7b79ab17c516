import { appendFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ActivityLog } from '../../src-main/connection/activity-log';
import { readText } from '../../src-main/connection/files';
import { LocalShell } from '../../src-main/connection/local-shell';
import { MarkerSplitter } from '../../src-main/connection/marker-splitter';
import { SamplerFile } from '../../src-main/telemetry/sampler-file';
import { thin } from '../../src-main/telemetry/series';
import { displaySpans } from '../../src-renderer/screens/inspect/log-text';
import { SEEDED } from '../support/arbitraries';
import { problemOf, scratch, writeIn } from '../support/fixtures';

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
});
