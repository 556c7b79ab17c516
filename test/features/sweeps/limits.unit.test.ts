import { expect, test } from 'vitest';
import { parseSweepFile } from '../../../src-main/features/sweeps/plan/sweep-file';
import { parseTable } from '../../../src-main/features/sweeps/plan/table';
import { plan } from '../../support/planning';

const read = async (text: string) =>
  (await parseSweepFile('a.yaml', `name: a\nscript: b\n${text}`, async () => '')).definition;
const lines = (count: number, line: (number: number) => string) =>
  Array.from({ length: count }, (_, number) => line(number)).join('\n');
const doubling = (first: string) =>
  Object.fromEntries(
    Array.from({ length: 61 }, (_, step) => [`c${step}`, step > 0 ? `{c${step - 1}}{c${step - 1}}` : first]),
  );

test('a table past its limits is refused, and empty rows below it do not count', () => {
  expect(() => parseTable(`a,b\n${'"1",2\n'.repeat(1_500_000)}`, [])).toThrow('more than 100,000 rows');
  expect(() => parseTable(`${'a,'.repeat(3_000_000)}\n1`, [])).toThrow('line of more than 1 MB');
  expect(parseTable(`a,b\n"1",\n${',\n'.repeat(1_500_000)}`, [])).toEqual([{ a: '1', b: '' }]);
});

test('constants that double each other are refused once they are too long, and cost nothing while they are empty', () => {
  expect(() => plan({ script: 'echo {c60}', constants: doubling('x') }).runs()).toThrow(
    '"c20" comes to more than 1 MB',
  );
  expect(plan({ script: 'echo {c60}.', constants: doubling('') }).runs()[0].script).toMatch(/echo \.\n$/);
  expect(() => plan({ script: 'echo {c19}'.repeat(99), constants: doubling('x') }).runs()).toThrow('more than 20 MB');
  expect(() => plan({ script: 'echo {c19}', constants: doubling('x'), repeats: 99_000 }).runs()).toThrow('in all');
});

test('YAML may have any number of plain aliases, but not grow or nest without end', async () => {
  const { constants } = await read(`constants:\n  first: &one x\n${lines(150, (number) => `  c${number}: *one`)}`);
  expect(constants.c149).toEqual({ value: 'x' });
  const bomb = lines(40, (number) => `k${number + 1}: &a${number + 1} [*a${number}, *a${number}]`);
  await expect(read(`k0: &a0 x\n${bomb}`)).rejects.toThrow('aliases that come to more');
  await expect(read('env: &self [*self]')).rejects.toThrow('aliases that come to more');
  for (const deep of [
    `env: ${'['.repeat(50_000)}`,
    `env:\n  ${'- '.repeat(50_000)}x`,
    lines(500, (depth) => `${' '.repeat(depth)}k:`),
  ])
    await expect(read(deep)).rejects.toThrow('nested more than 100 levels');
});
