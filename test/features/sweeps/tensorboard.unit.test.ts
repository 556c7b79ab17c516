import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { EventFile, eventRows } from '../../../src-main/features/sweeps/results/formats/tensorboard';
import { ROOT } from '../../support/paths';

function read(writer: string, piece = Infinity, change = (bytes: Buffer) => bytes) {
  const folder = `${ROOT}test/fixtures/tensorboard/${writer}`;
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.includes('tfevents'));
  const files = names.map((name) => {
    const [file, bytes] = [new EventFile(`${folder}/${name}`), change(readFileSync(`${folder}/${name}`))];
    while (file.offset < bytes.length) file.append(bytes.subarray(file.offset, file.offset + piece));
    return file;
  });
  return {
    rows: eventRows(files).map((row) => Object.fromEntries(row)),
    isDamaged: files.some((file) => file.isDamaged),
  };
}

test("PyTorch's scalars are read in any pieces, and a second start takes over from its first step", () => {
  const { rows } = read('torch');
  expect(rows.map((row) => row['Loss/val'])).toEqual([1, 0.9, 0.8, 0.2, 0.1, 0, 0.3]);
  expect(rows[6]).toEqual({ step: 6, 'Loss/val': 0.3, 'head/rate': 0.1, 'body/rate': 1e-5, norm: 'nan' });
  for (const piece of [1, 7, 100]) expect(read('torch', piece).rows).toEqual(rows);
});

test("Keras's tensors are told apart by their folders", () => {
  expect(read('keras').rows[1]).toEqual({ step: 1, 'train/epoch_loss': 0.5, 'validation/epoch_loss': 0.75 });
});

test('a half-written record waits, and a damaged one gives no wrong number', () => {
  expect(read('keras', Infinity, (bytes) => bytes.subarray(0, -5))).toMatchObject({
    rows: { length: 2 },
    isDamaged: false,
  });
  const flipped = (bytes: Buffer) => bytes.map((byte, at) => (at === bytes.length - 30 ? byte ^ 1 : byte));
  expect(read('keras', Infinity, flipped)).toMatchObject({ rows: { length: 2 }, isDamaged: true });
});
