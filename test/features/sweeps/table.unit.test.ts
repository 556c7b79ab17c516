import { expect, test } from 'vitest';
import { readSweepFile } from '../../../src-main/features/sweeps/plan/sweep-file';
import { problemOf, scratch, writeIn } from '../../support/fixtures';
import { plan } from '../../support/planning';

async function runsOf(table: string | Buffer, script = 'train {lr} {batch_size} {note}') {
  const folder = scratch();
  writeIn(folder, 'runs.csv', table);
  const { definition } = await readSweepFile(
    writeIn(folder, 'sweep.yaml', `name: t\nscript: ${script}\ntable: runs.csv\n`),
  );
  return plan(definition)
    .runs()
    .map(({ parameters }) => parameters);
}

const CLEAN = 'lr,batch_size,note\n0.10,007,café\n1e-4,64,\n';

test.each([
  ['clean', CLEAN],
  ['a byte order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16 with tabs', Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
  ['Windows-1252', Buffer.from(CLEAN, 'latin1')],
  ['semicolons and a hint for Excel', `sep=;\n${CLEAN.replaceAll(',', ';')}`],
  ['a title that looks like a header', `Runs, March, final\n\n${CLEAN}`],
  ['a padded title', `My runs,,\n,,\n${CLEAN},,\n\n`],
  ['stray spaces', CLEAN.replaceAll(',', ' , ').replaceAll('\n', ' \n ')],
  ['other case and spaces in the header', CLEAN.replace('lr,batch_size', 'LR,Batch Size')],
  ['quotes everywhere', '"lr","batch_size","note"\n"0.10","007","café"\n"1e-4","64",""'],
  ["a data frame's row numbers", ',lr,batch_size,note\n0,0.10,007,café\n1,1e-4,64,\n'],
  ['a Markdown fence', `\`\`\`csv\n${CLEAN}\`\`\`\n`],
  ['a repeated header', CLEAN.replace('1e-4', 'lr,batch_size,note\n1e-4')],
])('a table with %s gives the same runs', async (_, table) => {
  expect(await runsOf(table)).toEqual([
    { lr: '0.10', batch_size: '007', note: 'café' },
    { lr: '1e-4', batch_size: '64', note: '' },
  ]);
});

test.each([
  ['lr;seed\n0.1;1\n0,5;2\n', /"0,5" in cell A3 \(row 3, column lr\)/],
  ['lr\n0,5\n', /"0,5" in cell A2/],
  ['note,lr\nx,0,5\n', /"0,5" in cell B2/],
  ['lr,seed\n1,2\nTotal,2\n', /a sum, in cell A3/],
  ['lr;seed\n1;2\nmore later\n', /only "more later" in row 3/],
  ['lr,LR\n1,2\n', /two columns named lr/],
  ['lr,seed\n', /no row below its header/],
  ['1,2\n3,4\n', /no header/],
  ['lr,seed\n"1,2\n', /cannot be read/],
])('the table %j is refused', async (table, message) => {
  expect(await problemOf(runsOf(table))).toMatchObject({ kind: 'input', message: expect.stringMatching(message) });
});

test('rows are crossed with parameters, exclusions apply, and a value that is ticked off takes its partner along', () => {
  const runs = plan({
    table: 'model\tsize\nsmall\t"1,2"\nbig\t9\n',
    parameters: { nodes: { values: [1, 2, 4], skip: [2] }, tasks: [8, 16, 32] },
    zip: [['nodes', 'tasks']],
    exclude: [{ model: 'big', nodes: 1 }],
  }).runs();
  expect(runs.map(({ parameters }) => Object.values(parameters).join(' '))).toEqual([
    'small 1,2 1 8',
    'small 1,2 4 32',
    'big 9 4 32',
  ]);
});

test.each([
  [
    'My runs\nlr,note\n1,a;b\n2,c;d\n',
    [
      { lr: '1', note: 'a;b' },
      { lr: '2', note: 'c;d' },
    ],
  ],
  ['note\nf(1, "x")\na; b\n', [{ note: 'f(1, "x")' }, { note: 'a; b' }]],
])('what does not split the header of %j is part of a value', async (table, runs) => {
  expect(await runsOf(table, 'x {note}')).toEqual(runs);
});

test('a row of units is warned about', () => {
  expect(plan({ script: 'x {t}', table: 't\nms\n1\n2\n' }).warnings).toEqual([
    expect.stringContaining('"ms" in column t'),
  ]);
});
