import { existsSync, readdirSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { TelemetryQuery } from '../../../src-main/contract/telemetry';
import { FileCache } from '../../../src-main/features/telemetry/files/file-cache';
import { openApp, problemOf, scratch, writeIn } from '../../support/fixtures';
import { writeGpuLog } from '../../support/big-gpu-log';
import { ROOT } from '../../support/paths';

const [MIB, START] = [2 ** 20, Date.UTC(2025, 5, 13, 0, 27, 50) / 1000];
const SAMPLES = join(ROOT, '../shared/samples');
const sum = (values: number[]) => values.reduce((all, value) => all + value, 0);

async function open() {
  const { api, ...rest } = await openApp();
  const read = (path: string, query: TelemetryQuery = {}, columns?: string[]) =>
    api.readTelemetry({ source: { cluster: 'local', path, columns }, ...query });
  const readText = (content: string | Buffer, query?: TelemetryQuery, name = 'log.csv') =>
    read(writeIn(scratch(), name, content), query);
  return { api, read, readText, ...rest };
}

function figures(values: number[]) {
  const sorted = [...values].sort((a, b) => a - b);
  const mean = expect.closeTo(sum(values) / values.length, 5);
  return { min: sorted[0], max: sorted.at(-1), mean, p95: sorted[Math.ceil((values.length * 95) / 100) - 1] };
}

describe('files as people save them', () => {
  const samples = Array.from({ length: 20 }, (_, at) => ({
    busy: (at * 37) % 100,
    used: 1000 + at,
    watts: 100.25 + at,
  }));
  const header = 'timestamp, index, utilization.gpu [%], memory.used [MiB], power.draw [W]';
  const stamp = (at: number) =>
    new Date((START + at) * 1000).toISOString().slice(0, -1).replace('T', ' ').replaceAll('-', '/');
  const rows = samples.map(({ busy, used, watts }, at) => `${stamp(at)}, 0, ${busy} %, ${used} MiB, ${watts} W`);
  const plain = `${header}\n${rows.join('\n')}\n`;
  const bare = plain.replace(/ (%|MiB|W)/g, '');
  const dated = (date: string) => plain.replaceAll('2025/06/13', date);

  test.each<[string, string | Buffer, number?]>([
    ['plain', plain],
    ['no units', bare],
    ['other units', plain.replace('1000 MiB', '1024000 KiB').replace('100.25 W', '100250 mW')],
    ['gzip', gzipSync(plain)],
    ['BOM and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${plain}`, 'utf16le')],
    ['semicolons and decimal commas', bare.replaceAll(', ', ';').replace(/(?<=\d)\./g, ',')],
    ['tabs', plain.replaceAll(', ', '\t')],
    ['a title', `GPU log, run 3\n\n${plain}`],
    ['repeated headers and empty rows', plain.replace(rows[9], `${header}\n\n,,,,\n${rows[9]}`)],
    ['upper case', plain.replace(header, header.toUpperCase())],
    ['day first', dated('13/06/2025')],
    ['month first', dated('6/13/25')],
    ['a month by name', dated('13-Jun-2025')],
    ['a date column', plain.replace('timestamp', 'date, time').replaceAll('/13 ', '/13, ')],
    ['twelve hours', plain.replace(/2025\/06\/13 00(\S+),/g, '"Jun 13, 2025 12$1 AM",')],
    ['as date prints it', plain.replace(/2025\/06\/13 (\S+)\.000,/g, 'Fri Jun 13 $1 UTC 2025,')],
    ['every cell in quotes', bare.replaceAll(', ', '","').replace(/^.+$/gm, '"$&"')],
    [
      'thousands marked',
      bare
        .replaceAll(', ', ';')
        .replace(/;1(\d{3});/g, ';1.$1;')
        .replace(/(?<=:\d\d)\.|\.(?=25)/g, ','),
    ],
    ['exponents', bare.replace(/, 1(\d{3}),/g, ', 1.$1e3,')],
    ['old Mac line ends', plain.replaceAll('\n', '\r')],
    ['NULs from a crash', plain.replace(rows[9], `${'\0'.repeat(500)}${rows[9]}`) + '\x1a'],
    ['a comment', plain.replace(rows[9], `# restarted, by hand\n${rows[9]}`)],
    ['a day that no month has', `${plain}${rows[0].replace('06/13', '06/31')}\n`, 1],
    ['seconds run together', plain.replace(rows[9], `${rows[8].replace(':58', ':5812')}\n${rows[9]}`), 1],
    ['a zone', plain.replace(/2025\/06\/13 00(\S+),/g, '2025-06-13T02$1+02:00,')],
    ['newest first', `${header}\n${[...rows].reverse().join('\n')}\n`],
    ['no last line end', bare.trimEnd()],
    ['a last number cut short', `${bare}${stamp(20)}, 0, 5, 1000, 12`, 1],
    ['a last line cut short', `${plain}${stamp(20)}, 0, 9`, 1],
    ['damaged rows', plain.replace(rows[9], `${stamp(9)}, 0, 9\nKilled\n${stamp(9)}, 0, x1, 1, 1\n${rows[9]}`), 3],
  ])('%s', async (_, content, skipped = 0) => {
    const { streams, skippedRows } = await (await open()).readText(content);
    expect(skippedRows).toBe(skipped);
    expect(streams).toMatchObject([{ kind: 'gpu', gpu: '0', samples: 20, startedAt: START, durationSeconds: 19 }]);
    expect(streams[0].metrics).toEqual({
      gpuPercent: figures(samples.map(({ busy }) => busy)),
      gpuMemoryUsedBytes: figures(samples.map(({ used }) => used * MIB)),
      powerWatts: figures(samples.map(({ watts }) => watts)),
    });
    expect(streams[0].energyJoules).toBeCloseTo(19 * 109.75);
  });

  test.each([2500, 2_500_000])('a frequency of %d with a row of totals, every 10,000 ms', async (frequency) => {
    const lines = samples.map((_, at) => `batch,${(START + at * 10) * 1000},${frequency},50\n`).join('');
    const content = `Step,EpochTime,CPUFrequency,CPUUtilization\n${lines}Total,,${frequency * 200},1000\n`;
    expect((await (await open()).readText(content)).streams).toMatchObject([
      { startedAt: START, durationSeconds: 190, metrics: { cpuFrequency: { max: 2500 } } },
    ]);
  });

  test('a date that can be read in two ways gets a note', async () => {
    expect((await (await open()).readText(dated('01/02/2025'))).notes).toEqual([
      expect.stringContaining('month first'),
    ]);
  });

  test.each<[string | Buffer, string]>([
    ['', 'is empty'],
    [`${header}\n`, 'no samples'],
    [Buffer.from('\x89HDF\r\n\x1a\n', 'latin1'), 'HDF5'],
    ['PK\x03\x04', 'spreadsheet'],
    ['\x7fELF\x02\x01\0\0', 'binary'],
    ['id_job,state,time_start\n1234,3,1620000000\n', 'scheduler log'],
    ['timestamp,power_draw_W\n1.62E+09,40\n1.62E+09,41\n', 'spreadsheet has rounded'],
    ['timestamp,power_draw_W\n6/13/2025 0:27,40\n6/13/2025 0:27,41\n', 'spreadsheet has rounded'],
  ])('a file that holds no samples is refused by name: %#', async (content, cause) => {
    const problem = await problemOf((await open()).readText(content));
    expect(problem).toMatchObject({ kind: 'input', message: expect.stringContaining(cause) });
  });
});

describe('formats', () => {
  test('a CPU series has a stream per step, node and task, batch first', async () => {
    const row = (step: string, task: number, at: number) =>
      `${step},n1,${task},${at},${START + at},2400,9,${at * 10},2048,4096,3,1.5,0\n`;
    const header =
      'Step,Node,Series,ElapsedTime,EpochTime,CPUFrequency,CPUTime,CPUUtilization,RSS,VMSize,Pages,ReadMB,WriteMB\n';
    const rows = (
      [
        ['-4', 0],
        ['0', 10],
        ['0', 2],
        ['batch', 0],
      ] as const
    ).flatMap(([step, task]) => [0, 10, 20].map((at) => row(step, task, at)));
    const { streams } = await (await open()).readText(header + rows.join(''));
    expect(streams.map(({ step, task }) => `${step}/${task}`)).toEqual(['batch/0', '0/2', '0/10', '-4/0']);
    expect(streams[0]).toMatchObject({ kind: 'cpu', node: 'n1', startedAt: START, durationSeconds: 20 });
    expect(streams[0].metrics).toMatchObject({
      cpuPercent: { mean: 100 },
      rssBytes: { max: 2 * MIB },
      readBytes: { max: 1.5 * MIB },
    });
  });

  test('a CPU summary gives figures without points', async () => {
    const names = ['EpochTime', 'RSS'].flatMap((name) =>
      ['Min', 'Max', 'Sum', 'Avg'].map((figure) => `${figure}_${name}`),
    );
    const text = `Step,Node,Series,ElapsedTime,${names.join()}\nbatch,n1,0,20,${START},${START + 20},${3 * START + 30},${START + 10},1024,3072,6144,2048\n`;
    const { streams } = await (await open()).readText(text, { points: 10 });
    expect(streams).toMatchObject([{ step: 'batch', samples: 3, startedAt: START, durationSeconds: 20 }]);
    expect(streams[0].metrics).toEqual({ rssBytes: { min: MIB, max: 3 * MIB, mean: 2 * MIB, p95: 3 * MIB } });
  });

  test('a missing value, a row with only a time and a long pause are gaps', async () => {
    const rows = ['0,0,10', '1,0,10', '2,0,[N/A]', '3,0,10', '4,0,10', '5', '6,0,10', '7,0,10', '67,0,10', '68,0,10'];
    const text = `time,gpu,powerWatts\n${rows.map((row) => row.replace(/\d+/, (at) => String(START + Number(at)))).join('\n')}\n`;
    const { streams, skippedRows } = await (await open()).readText(text, { points: 50 }, '123456789-r48-n83.csv');
    expect(skippedRows).toBe(0);
    expect(streams).toMatchObject([{ node: 'r48-n83', energyJoules: 40 }]);
    const times = streams[0].metrics.powerWatts?.points?.map(([at, value]) => (value === null ? 'gap' : at));
    expect(times).toEqual([0, 1, 'gap', 3, 4, 'gap', 6, 7, 'gap', 67, 68]);
  });

  test('dmon with times of day runs across midnight', async () => {
    const text =
      '#Time  gpu  pwr  sm  mem\n#HH:MM:SS  Idx  W  %  %\n 23:59:59  0  50  -  1\n 00:00:00  0  60  -  2\n 00:00:01  0  70  -  3\n';
    const { streams } = await (await open()).readText(text);
    expect(streams).toMatchObject([
      { startedAt: null, durationSeconds: 2, energyJoules: 120, unavailable: ['gpuPercent'] },
    ]);
  });

  test('rocm-smi has a warning first, card names and bytes', async () => {
    const text = 'WARNING: low power\ndevice,GPU use (%),VRAM Total Used Memory (B)\ncard0,7,1000\ncard1,9,2000\n';
    const { streams } = await (await open()).readText(text);
    expect(streams[1]).toMatchObject({
      gpu: '1',
      metrics: { gpuPercent: { max: 9 }, gpuMemoryUsedBytes: { max: 2000 } },
    });
  });

  test('a file without a header asks for names, and its rounds tell GPUs apart', async () => {
    const { api, read } = await open();
    const rows = Array.from(
      { length: 30 },
      (_, at) => `${START + Math.floor(at / 3)}.00${at % 3}, ${(at % 3) * 10} %, 40.5 W\n`,
    );
    const path = writeIn(scratch(), 'log.csv', rows.join(''));
    expect(await problemOf(read(path))).toMatchObject({ kind: 'input', field: 'columns' });
    expect(await problemOf(read(path, {}, ['timestamp']))).toMatchObject({ field: 'columns' });
    const { guesses } = await api.previewColumns({ cluster: 'local', path });
    expect(guesses).toEqual(['timestamp', 'utilization.gpu', 'power.draw']);
    const { streams, notes } = await read(path, {}, guesses);
    expect(streams.map(({ gpu, metrics }) => [gpu, metrics.gpuPercent?.mean])).toEqual([
      ['0', 0],
      ['1', 10],
      ['2', 20],
    ]);
    expect(notes).toEqual([expect.stringContaining('rounds of 3')]);
  });

  test.each([
    ['no times', 'utilization.gpu [%]', (at) => `${(at % 2) * 90} %`, 40],
    ['two rounds', 'timestamp,utilization.gpu', (at) => `${START + (at >> 1)},${(at % 2) * 90}`, 4],
    [
      'even times',
      'timestamp,utilization.gpu,memory.used',
      (at) => `${START + at},${(at % 2) * 90},${(at % 2) * 900 + at}`,
      40,
    ],
    ['a host', 'timestamp,host,utilization.gpu', (at) => `${START + (at >> 1)},n1,${(at % 2) * 90}`, 40],
  ])('two GPUs in a log with no index and %s are two lines', async (_, header, rowAt, length) => {
    const { streams } = await (
      await open()
    ).readText([header, ...Array.from({ length }, (_, at) => rowAt(at)), ''].join('\n'));
    expect(streams.map(({ gpu, samples, metrics }) => [gpu, samples, metrics.gpuPercent.mean])).toEqual([
      ['0', length / 2, 0],
      ['1', length / 2, 90],
    ]);
  });

  test("a value outside its unit's range is not charted", async () => {
    const { readText } = await open();
    const rows = ['1,0,5000000,40,50', '2,0,5000090,60,65535', '3,0,5000180,101,70']
      .map((row) => `175000000${row}\n`)
      .join('');
    const both = await readText(`timestamp,gpu,gfx_activity,gpu_use_percent,power\n${rows}`);
    expect(both.streams[0].metrics).toMatchObject({ gpuPercent: { min: 40, max: 60 }, powerWatts: { max: 70 } });
    expect(both.notes).toEqual([expect.stringContaining('2 values')]);
    const counter = await readText(`timestamp,gpu,gfx_activity,other,power\n${rows}`);
    expect([Object.keys(counter.streams[0].metrics), counter.notes[0]]).toEqual([
      ['powerWatts'],
      expect.stringContaining('gfx_activity'),
    ]);
  });

  test.skipIf(!existsSync(SAMPLES)).for([
    ['amd/amd-smi-metric-watch.csv', 8, 2],
    ['amd/mi300x-script-power.csv', 8, 539],
    ['nvidia-smi-dmon/h100-mig.txt', 1, 5],
    ['nvidia-smi-query/h200-all-fields.csv', 1, 1],
    ['nvidia-smi-query/noheader-nounits-4gpu.csv', 4, 97],
    ['nvidia-smi-query/noheader-units.csv', 1, 1923],
    ['nvidia-smi-query/script-epoch-nounits.csv', 1, 90],
    ['nvidia-smi-query/v100s-header-units.csv', 1, 107],
  ] as const)('real output: %s', async ([name, gpus, samples]) => {
    const { api, read } = await open();
    const path = join(SAMPLES, name);
    const columns = name.includes('noheader')
      ? (await api.previewColumns({ cluster: 'local', path })).guesses
      : undefined;
    const { streams, skippedRows } = await read(path, {}, columns);
    expect([streams.length, streams[0].samples, skippedRows]).toEqual([gpus, samples, 0]);
  });
});

describe('a long log', () => {
  const [COUNT, SPIKE, PAUSE] = [150_000, 77_777, 100_000];
  const timeOf = (at: number) => at + (at >= PAUSE ? 500 : 0);
  const watts = Array.from({ length: COUNT }, (_, at) => (at === SPIKE ? 499 : 50 + ((at * 7919) % 200)));
  const rows = watts.map((value, at) => `${START + timeOf(at)},0,${value}\n`);
  const header = 'timestamp,gpu_index,power_draw_W\n';

  test('every zoom keeps the spike, the gap, the limit and the figures', async () => {
    const { read } = await open();
    const path = writeIn(scratch(), 'log.csv', header + rows.join(''));
    for (const [first, last] of [
      [0, COUNT - 1],
      [1234, 140_001],
      [70_000, 100_010],
      [SPIKE - 3, SPIKE + 3],
    ]) {
      for (const points of [2, 3, 7, 500]) {
        const range = { from: START + timeOf(first), to: START + timeOf(last) };
        const [{ metrics, energyJoules, samples }] = (await read(path, { points, range })).streams;
        const { points: line = [], ...found } = metrics.powerWatts!;
        const inside = watts.slice(first, last + 1);
        expect([samples, found]).toEqual([COUNT, figures(inside)]);
        expect(energyJoules).toBe(
          sum(inside.map((value, at) => (at === 0 || first + at === PAUSE ? 0 : (value + inside[at - 1]) / 2))),
        );
        expect(line.length).toBeLessThanOrEqual(points);
        expect(line).toContainEqual([SPIKE, 499]);
        if (points < 500) continue;
        expect(line.filter(([, value]) => value === null)).toHaveLength(last > PAUSE ? 1 : 0);
        if (inside.length < 10) expect(line.map(([, value]) => value)).toEqual(watts.slice(first - 1, last + 2));
      }
    }
  });

  test('a damaged row or a new GPU far into the file loses nothing after it', async () => {
    const { readText } = await open();
    const withRow = (row: string) => readText(header + rows.slice(0, -5).join('') + row + rows.slice(-5).join(''));
    expect(await withRow('16200,oops\n')).toMatchObject({ skippedRows: 1, streams: [{ samples: COUNT }] });
    expect(await withRow(`${START},1,5\n`)).toMatchObject({
      skippedRows: 0,
      streams: [{ samples: COUNT }, { samples: 1 }],
    });
  });

  test('a cancelled load leaves nothing behind', async () => {
    const { api, app, home } = await open();
    const path = join(scratch(), 'log.csv');
    await writeGpuLog(path, 200_000);
    app.subscribe((event) => void (event.type === 'loading' && api.cancelLoading({ token: event.token })));
    const problem = await problemOf(api.readTelemetry({ source: { cluster: 'local', path }, token: 'load' }));
    expect(problem.message).toBe('Loading was cancelled.');
    expect(readdirSync(join(home, 'cache/tables'))).toEqual([]);
  });
});

describe('a log that several threads read', () => {
  const ROUNDS = 200_000;
  const wattsAt = (at: number) => 50 + ((at * 7919) % 200);
  const rounds = Array.from({ length: ROUNDS }, (_, at) => `${START + at},0,${wattsAt(at)},\n${START + at},1,7.5,\n`);
  const watts = rounds.map((_, at) => wattsAt(at));
  const withCellAcrossTheMiddle = rounds.with(
    ROUNDS / 2,
    rounds[ROUNDS / 2].replace(',\n', `,"${`${START},0,999,\n`.repeat(3000)}"\n`),
  );

  test.each([
    ['in order', rounds.join('')],
    ['newest first', rounds.toReversed().join('')],
    ['shuffled', rounds.map((_, at) => rounds[(at * 7919) % ROUNDS]).join('')],
    ['in two halves, the later first', [...rounds.slice(ROUNDS / 2), ...rounds.slice(0, ROUNDS / 2)].join('')],
    ['with what looks like rows inside a quoted cell', withCellAcrossTheMiddle.join('')],
  ])('%s, each sample counts once and no line has a gap', async (_, rows) => {
    const { streams, skippedRows } = await (await open()).readText(`time,gpu,power,remark\n${rows}`, { points: 900 });
    const energy = sum(watts) - (watts[0] + watts[ROUNDS - 1]) / 2;
    expect([skippedRows, streams]).toMatchObject([
      0,
      [
        { samples: ROUNDS, energyJoules: energy, metrics: { powerWatts: figures(watts) } },
        { samples: ROUNDS, energyJoules: 7.5 * (ROUNDS - 1), durationSeconds: ROUNDS - 1 },
      ],
    ]);
    expect(streams.flatMap(({ metrics }) => metrics.powerWatts.points).filter(([, value]) => value === null)).toEqual(
      [],
    );
  });

  test('what has been read so far can be drawn', async () => {
    const { api, app } = await open();
    const path = writeIn(scratch(), 'log.csv', `time,gpu,power,remark\n${rounds.join('')}`);
    const seen = [];
    app.subscribe((event) => void (event.soFar && seen.push(event.soFar)));
    const whole = await api.readTelemetry({ source: { cluster: 'local', path }, token: 'load', points: 100 });
    const [{ samples, metrics }] = seen.flatMap(({ streams }) => streams);
    expect(samples).toBeLessThan(whole.streams[0].samples);
    expect(metrics.powerWatts.points.length).toBeGreaterThan(10);
  });

  test('too many streams and too long a line are refused', async () => {
    const { readText } = await open();
    const many = Array.from({ length: 20_001 }, (_, at) => `${START},${at * 2},5\n`).join('');
    expect((await problemOf(readText(`time,gpu,power\n${many}`))).message).toContain('more than 20000');
    const long = `time,gpu,power\n${rounds.slice(0, 300).join('')}${'9'.repeat(2 * MIB)}\n${rounds[300]}`;
    expect((await problemOf(readText(long))).message).toContain('over 1 MiB');
  });
});

describe('the cache', () => {
  test('notices a change, mends damage, and writes nothing beside a file of any name', async () => {
    const { read, home } = await open();
    const folder = scratch();
    const log = (watts: number) => `time,powerWatts\n${START},${watts}\n`;
    writeIn(folder, "it's 1 b.csv", log(9));
    const path = writeIn(folder, "it's [1] *.csv", log(1));
    const highest = async () => (await read(path)).streams[0].metrics.powerWatts?.max;
    expect(await Promise.all([highest(), highest()])).toEqual([1, 1]);
    const entries = readdirSync(join(home, 'cache/tables'));
    expect(entries).toHaveLength(1);
    truncateSync(join(home, 'cache/tables', entries[0], 'samples'));
    expect(await highest()).toBe(1);
    writeFileSync(path, log(2));
    expect(await highest()).toBe(2);
    expect(readdirSync(dirname(path))).toHaveLength(2);
  });

  test('drops what was used longest ago', async () => {
    const cache = new FileCache(scratch(), 250);
    const obtain = (key: string) =>
      cache.obtain([key], async (folder) => void writeIn(folder, 'content', Buffer.alloc(100)));
    const [a, b] = [await obtain('a'), await obtain('b')];
    [a, b].forEach((entry, at) => utimesSync(entry, 1000 + at, 1000 + at));
    await obtain('a');
    await obtain('c');
    expect([statSync(join(a, 'content')).size, existsSync(b)]).toEqual([100, false]);
  });
});
