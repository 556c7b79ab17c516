import { existsSync, readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resultCsv } from '../../src-main/contract/results';
import { parseResultSpec } from '../../src-main/planning/definition';
import { OutputReader } from '../../src-main/results/output-reader';
import { SEEDED } from '../support/arbitraries';
import { ROOT } from '../support/paths';

function read(output: string | Buffer, spec: object = {}, cuts: number[] = []) {
  const [reader, bytes] = [new OutputReader(parseResultSpec(spec)), Buffer.from(output)];
  const ends = [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
  ends.forEach((end, place) => reader.append(bytes.subarray(ends[place - 1] ?? 0, end), place === cuts.length));
  const values = reader.values();
  const cellsOf = (row) =>
    values.columns.map(({ name }, place) => [name, row[place + 1]]).filter(([, cell]) => cell != null);
  return { ...values, records: values.rows.map((row) => Object.fromEntries(cellsOf(row))) };
}

const CASES: [string, object, string, object[]][] = [
  [
    'key=value',
    {},
    'run --lr=1 "x"\n\x1b[1mstep=1, loss = 2.5e-1 tag="a b" é\r 50%| [00:01, loss=nan]\nid=007 a==b acc=91% t=tensor(0.3) end=2.',
    [{ step: 1, loss: 0.25, tag: 'a b' }, { loss: 'nan' }, { id: '007', acc: 91, t: 0.3, end: 2 }],
  ],
  [
    'JSON lines',
    {},
    `INFO {"a": {"b": 1}, "s": "x=1 NaN"}\n{'loss': nan, 'ok': True}\n{broken}\n{\n  "c": [1]\n}\n`,
    [{ 'a.b': 1, s: 'x=1 NaN' }, { loss: 'nan', ok: 'true' }, { c: '[1]' }],
  ],
  [
    'CSV',
    { file: 'a.csv' },
    '\uFEFFn;note\r\n1;"two\r\nlines"\r\n\r\n2;b\r\nn;note\r\n3',
    [{ n: 1, note: 'two\nlines' }, { n: 2, note: 'b' }, { n: 3 }],
  ],
  [
    'CSV under two titles, with decimal commas',
    { file: 'a.csv' },
    'Report\nof run 3\n\nn;loss\n1;0,402\n',
    [{ n: 1, loss: 0.402 }],
  ],
  ['CSV of one word', { file: 'a.csv' }, 'verdict\nok\n', [{ verdict: 'ok' }]],
  ['CSV with an unnamed index', { file: 'a.csv' }, ',loss\n0,0.5\n', [{ column_1: 0, loss: 0.5 }]],
  [
    'a pattern over two lines',
    { pattern: '^size (\\d+)\\ntook (\\S+)' },
    'size 1\ntook 2\nnoise\nsize 3\ntook 4',
    [
      { value_1: 1, value_2: 2 },
      { value_1: 3, value_2: 4 },
    ],
  ],
  [
    'OSU 7',
    {},
    'A=1\n# OSU MPI-CUDA Latency Test v7.3\n# Datatype: MPI_CHAR.\n# Size  Latency (us)  Validation\n1  0.5  Pass\n',
    [{ benchmark: 'Latency', datatype: 'MPI_CHAR', bytes: 1, latency_us: 0.5, validation: 'Pass' }],
  ],
];

test.each(CASES)('%s reads the same however the output arrives', (_, spec, output, records) => {
  expect(read(output, spec).records).toEqual(records);
  fc.assert(
    fc.property(fc.array(fc.nat()), (cuts) => void expect(read(output, spec, cuts).records).toEqual(records)),
    SEEDED,
  );
});

test('a long series is thinned, and keeps its extremes, its end and its rare lines', () => {
  const lines = Array.from(
    { length: 50_001 },
    (_, step) => `step=${step} loss=${step === 777 ? -1 : step}${step === 31_111 ? '\naccuracy=0.9' : ''}`,
  );
  const { records, columns } = read(lines.join('\n'));
  expect(records.length).toBeLessThan(2010);
  expect(records).toEqual(expect.arrayContaining([{ accuracy: 0.9 }, { step: 50_000, loss: 50_000 }]));
  expect(columns[1]).toMatchObject({ name: 'loss', min: -1, max: 50_000, count: 50_001 });
});

test('an export keeps formulas as text, and numbers as numbers', () => {
  const rows = [['=cmd()', '-1.5', -2, '@a', '-x "y"', null]];
  expect(resultCsv({ columns: [{ name: '+n', role: 'value', numeric: false }], rows })).toBe(
    `'+n\n'=cmd(),-1.5,-2,'@a,"'-x ""y""",\n`,
  );
});

const SAMPLES = `${ROOT}../shared/samples`;
describe.skipIf(!existsSync(`${SAMPLES}/imb`))('output from real clusters', () => {
  const sample = (name: string) => read(readFileSync(`${SAMPLES}/${name}`)).records;

  test('every line that starts with a number is a row', () => {
    const names = ['imb', 'osu'].flatMap((kind) => readdirSync(`${SAMPLES}/${kind}`).map((name) => `${kind}/${name}`));
    const countIn = (name: string) => readFileSync(`${SAMPLES}/${name}`, 'utf8').match(/^ *\d/gm)?.length;
    expect(names.map((name) => [name, sample(name).length])).toEqual(names.map((name) => [name, countIn(name)]));
  });

  test.each([
    ['imb/pingpong.txt', { benchmark: 'PingPong', processes: 2, bytes: 1, t_usec: 1.12, mbytes_sec: 0.89 }],
    ['imb/biband-several-counts.txt', { processes: 8, bytes: 1, msg_sec: 17398598 }],
    ['imb/barrier-multi.txt', { benchmark: 'Multi-Barrier', groups: 2, processes: 2, t_avg_usec: 80.9 }],
    ['imb/allgather-out-of-mem.txt', { bytes: 524288, note: 'out-of-mem' }],
    ['osu/allreduce-full.txt', { bytes: 8, avg_latency_us: 118.95, max_latency_us: 130.89, iterations: 1000 }],
    ['osu/barrier.txt', { avg_latency_us: 41.14, min_latency_us: 41.11 }],
    ['osu/bw.txt', { bytes: 2, bandwidth_mb_s: 2.72 }],
    ['osu/mbw-mr.txt', { bytes: 1, mb_s: 10.77, messages_s: 10769254.85 }],
  ])('%s', (name, row) => expect(sample(name)).toContainEqual(expect.objectContaining(row)));
});
