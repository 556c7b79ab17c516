import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../../src-main/contract/decode-text';
import { OutputReader } from '../../../src-main/features/sweeps/results/output-reader';
import { SEEDED } from '../../support/arbitraries';

test('valid UTF-8 is never misread, however short, and however late its first accent', () => {
  const unit = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 1 }), fc.constantFrom('a', ',', '\n', 'é', '\x1b[1m'));
  const examples = ['é', 'µ', 'Ã©', 'BM,é', '# coding: latin-1\né', `${'a'.repeat(300_000)}é`].map((text): [string] => [
    text,
  ]);
  fc.assert(
    fc.property(fc.string({ unit }), (text) => decodeText(Buffer.from(text)) === text),
    { ...SEEDED, numRuns: 1000, examples },
  );
});

test('a result file in Windows-1252 keeps its accents and its euro sign', () => {
  const reader = new OutputReader({ format: 'auto', file: 'a.csv' });
  reader.append(Buffer.from('durée;prix\r\n0,5;3 \x80\r\n', 'latin1'), true);
  expect(reader.values()).toMatchObject({ columns: [{ name: 'durée' }, { name: 'prix' }], rows: [[1, 0.5, '3 €']] });
});

test.each([
  ['latin1', 'BMI;âge\n21;30\n'],
  ['latin1', 'MZ;µ\n1;2\n'],
  ['utf16le', 'lr,seed\n0.1,1\n'],
] as const)('%s without a mark is read, whatever it starts with: %j', (encoding, text) => {
  expect(decodeText(Buffer.from(text, encoding))).toBe(text);
});
