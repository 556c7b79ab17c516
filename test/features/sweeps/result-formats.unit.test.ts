import { existsSync, readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resultCsv, resultRecords } from '../../../src-main/contract/sweeps';
import { parseResultSpec } from '../../../src-main/features/sweeps/plan/definition';
import { OutputReader } from '../../../src-main/features/sweeps/results/output-reader';
import { resultTable } from '../../../src-main/features/sweeps/results/result-table';
import { SEEDED } from '../../support/arbitraries';
import { ROOT } from '../../support/paths';

function read(output: string | Buffer, spec: object = {}, cuts: number[] = []) {
  const [reader, bytes] = [new OutputReader(parseResultSpec(spec)), Buffer.from(output)];
  const ends = [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
  ends.forEach((end, index) => reader.append(bytes.subarray(ends[index - 1] ?? 0, end), index === cuts.length));
  const values = reader.values();
  const cellsOf = (row) =>
    values.columns.map(({ name }, index) => [name, row[index + 1]]).filter(([, cell]) => cell != null);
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
  ...Object.entries({
    'np.savetxt': '# made today\n# epoch,loss\n1.0e+00,5.0e-01\n# done\n',
    'np.savetxt with blanks': '# epoch loss\n1.0e+00 5.0e-01\n',
    'a comment above the header': '# seed 1, lr 2\nepoch,loss\n1,0.5\n',
    "Excel's separator line": 'sep=;\r\nepoch;loss\r\n1;0,5\r\n',
  }).map(([name, text]) => [`CSV of ${name}`, { file: 'a.csv' }, text, [{ epoch: 1, loss: 0.5 }]]),
  [
    'CSV without a header',
    { file: 'a.csv' },
    '1,0.5\n2,0.4\n',
    [
      { column_1: 1, column_2: 0.5 },
      { column_1: 2, column_2: 0.4 },
    ],
  ],
  [
    'CSV with #, blank lines and quotes in its cells',
    { file: 'a.csv' },
    'tag,n\n#ff0000,1\n" a\n\n# b ""c"" ",2\n5" disk,3\n"open,4\nlast,5\n',
    [
      { tag: '#ff0000', n: 1 },
      { tag: ' a\n\n# b "c" ', n: 2 },
      { tag: '5" disk', n: 3 },
      { tag: '"open', n: 4 },
      { tag: 'last', n: 5 },
    ],
  ],
  [
    'CSV with points for thousands',
    { file: 'a.csv' },
    'n;t\n1.200;3\n2;0,5\n3;1.190,5\n',
    [
      { n: 1200, t: 3 },
      { n: 2, t: 0.5 },
      { n: 3, t: 1190.5 },
    ],
  ],
  ['CSV with semicolons and decimal points', { file: 'a.csv' }, 'n;t\n1.200;0.25\n', [{ n: 1.2, t: 0.25 }]],
  [
    'CSV with commas for thousands',
    { file: 'a.csv' },
    'n,t\n"1,200",1.200\n3,"1,190.5"\n',
    [
      { n: 1200, t: 1.2 },
      { n: 3, t: 1190.5 },
    ],
  ],
  ['CSV with blanks for thousands and a last separator', { file: 'a.csv' }, 'n;\n1\u00a0200;\n', [{ n: 1200 }]],
  [
    'JSON with numbers in quotes and a last comma',
    {},
    `{'loss': '2.3', 'python': '3.10',}`,
    [{ loss: 2.3, python: '3.10' }],
  ],
  [
    'CSV with semicolons in a cell',
    { file: 'a.csv' },
    'n,gpus\n1,0;1\n2,0;1\n',
    [
      { n: 1, gpus: '0;1' },
      { n: 2, gpus: '0;1' },
    ],
  ],
  ['CSV with a list', { file: 'a.csv' }, 'sizes,t\n"128,256",1\n', [{ sizes: '128,256', t: 1 }]],
  [
    'Keras',
    {},
    `Epoch 1/2
 1/9 [>....] - ETA: 3s - loss: 0.01\b\b\r9/9 [=====] - 12s 3ms/step - loss: 0.20 - val_loss: 0.25
Epoch 00001: val_loss improved from inf to 0.25, saving model to a.h5
Epoch 2/2
\x1b[1m9/9\x1b[0m ━━━━━ 1s 9ms/step - root_mean_squared_error: 0.5 - learning_rate: 1.0000e-04
12s - loss: nan - val_loss: 0.3`,
    [
      { epoch: 1, loss: 0.2, val_loss: 0.25 },
      { epoch: 2, root_mean_squared_error: 0.5, learning_rate: 0.0001 },
      { epoch: 2, loss: 'nan', val_loss: 0.3 },
    ],
  ],
  [
    'training loops',
    {},
    `step:20/20 val_loss:3.5 train_time:4100ms step_avg:nanms
step 20: train loss 3.2, val loss 3.3
iter 30: loss 2.7, time 120.02ms, mfu -2.71%
12:30:45 INFO Epoch [3/10], Step [100/600], Loss: 0.1234
| epoch   3 | lr 5.00 | valid ppl 244.31 |
train loss=1 val loss=2
Test accuracy: 91.5%`,
    [
      { step: 20, val_loss: 3.5, train_time_ms: 4100, step_avg_ms: 'nan' },
      { step: 20, train_loss: 3.2, val_loss: 3.3 },
      { iter: 30, loss: 2.7, time_ms: 120.02, mfu: -2.71 },
      { epoch: 3, step: 100, Loss: 0.1234 },
      { epoch: 3, lr: 5, valid_ppl: 244.31 },
      { train_loss: 1, val_loss: 2 },
      { Test_accuracy: 91.5 },
    ],
  ],
  [
    'Lightning',
    {},
    `Epoch 0:   0%|   | 0/18 [00:00<?, ?it/s]\rEpoch 4: 100%|██| 18/18 [00:17<00:00,  4.47s/it, v_num=3, val/top-1=0.5, F1 score=0.7, mAP@[.5:.95]=0.3, 2nd_β=1e-3]  
Epoch 5/9 ━━━━ 18/18 0:00:03 • 0:00:00 35.6it/s v_num: 3.000 my_metric: 0.74
│   test acc    │   0.98   │`,
    [
      { epoch: 4, v_num: 3, 'val/top-1': 0.5, F1_score: 0.7, 'mAP@[.5:.95]': 0.3, '2nd_β': 0.001 },
      { epoch: 5, v_num: 3, my_metric: 0.74 },
      { test_acc: 0.98 },
    ],
  ],
  [
    'other text with numbers',
    {},
    'Started at 12:30:45\nPID: 1234\nStep 1/3\nLoaded 3 files\nTotal params: 626,762\nkernel.cc:387] CUDA Version: 12.2\n',
    [],
  ],
  [
    'trainer_state.json',
    { file: 'trainer_state.json' },
    JSON.stringify(
      {
        best_metric: 0.3,
        epoch: 2,
        log_history: [
          { loss: 1, step: 5 },
          { eval_loss: 0.3, step: 5 },
        ],
        max_steps: 9,
      },
      null,
      2,
    ).replaceAll('\n', '\r\n'),
    [
      { best_metric: 0.3, max_steps: 9 },
      { loss: 1, step: 5 },
      { eval_loss: 0.3, step: 5 },
    ],
  ],
  ['JSON in other layouts', {}, `{"cut": \n{"a": 1,\n "b": "x=2"}\n[{\n\t"a": 2\n}]`, [{ a: 1, b: 'x=2' }, { a: 2 }]],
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
  const fromWindows = Buffer.from(`\uFEFF${output.replace('\uFEFF', '').replace(/\r?\n/g, '\r\n')}`, 'utf16le');
  expect(read(fromWindows, spec, [7, 30]).records).toEqual(records);
  fc.assert(
    fc.property(fc.array(fc.nat()), (cuts) => void expect(read(output, spec, cuts).records).toEqual(records)),
    SEEDED,
  );
});

test('a JSON result of megabytes on one line has its values, however many names come before them', () => {
  const samples = Object.fromEntries(Array.from({ length: 100_000 }, (_, index) => [`sample${index}`, index]));
  const { records, lacksNames } = read(JSON.stringify({ samples, text: 'x'.repeat(2 ** 21), accuracy: 0.9 }));
  expect([records[0].accuracy, lacksNames]).toEqual([0.9, true]);
});

test('of a file whose middle is passed over, the header counts, and no part of a line does', () => {
  const reader = new OutputReader(parseResultSpec({ file: 'a.csv' }));
  reader.skipFrom(Buffer.from('epoch,loss\n1,0.5\n2,0.'));
  reader.append(Buffer.from('98,0.2\n999,0.1\n'), true);
  expect(reader.values()).toMatchObject({ columns: [{ name: 'epoch', min: 999 }, { name: 'loss' }], rowCount: 1 });
});

test.each([
  [
    'one line',
    'epoch=1 val_loss=2 acc=0.5\nepoch=2 val_loss=1 acc=0.6\nepoch=3 val_loss=3 acc=0.7',
    { epoch: 2, acc: 0.6 },
  ],
  ['several lines', 'epoch=1 val_loss=1\nepoch=1 acc=0.5\nepoch=2 val_loss=2\nepoch=2 acc=0.6', { epoch: 1, acc: 0.5 }],
  ['lines without a step', 'lr=7\nval_loss=1\nacc=0.5\nval_loss=2\nacc=0.6\ntest=9', { lr: 7, acc: 0.5, test: 9 }],
  ['a step that lacks one', 'epoch=1 val_loss=1\nepoch=2 val_loss=2 acc=0.6', { epoch: 1, acc: null }],
])('beside the lowest loss stand the values of its step, from %s', (_, output, others) => {
  const sweep = {
    runs: [{ index: 0, nodes: [] }],
    definition: { table: [], parameters: {} },
    revisions: [],
    sources: {},
  };
  const table = resultTable(sweep, [{ values: read(output) }], { val_loss: 'min' });
  expect(resultRecords(table)).toMatchObject([{ val_loss: 1, ...others }]);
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
