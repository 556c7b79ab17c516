import { writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { SampleRows } from './sample-rows';

const ARRAYS = { 1: Uint8Array, 4: Float32Array, 8: Float64Array };
type CellBytes = keyof typeof ARRAYS;

/** Where some rows of a stream lie in the file of samples: column after column, each in the narrowest type that loses nothing. */
export interface Block {
  offset: number;
  rows: number;
  cellBytes: CellBytes[];
}

/** Typed arrays start at multiples of their cell's size. */
const padded = (bytes: number): number => Math.ceil(bytes / 8) * 8;

function packColumn(
  { cells, width }: SampleRows,
  column: number,
  start: number,
  target: Uint8Array | Float32Array | Float64Array,
): boolean {
  for (let row = 0, at = start * width + column; row < target.length; row += 1, at += width) {
    const value = cells[at] ?? NaN;
    target[row] = value;
    if (target[row] !== value && !Object.is(target[row], value)) return false;
  }
  return true;
}

/** Appends blocks to an open file. Parquet would be smaller, but encoding it takes as long as all the rest. */
export class BlockWriter {
  private offset = 0;
  private buffer = new ArrayBuffer(0);

  constructor(private readonly descriptor: number) {}

  write(rows: SampleRows, start: number, end: number): Block {
    const count = end - start;
    if (this.buffer.byteLength < count * rows.width * 8) this.buffer = new ArrayBuffer(count * rows.width * 16);
    let used = 0;
    const cellBytes = Array.from({ length: rows.width }, (_, column) => {
      const fits = (bytes: CellBytes) => packColumn(rows, column, start, new ARRAYS[bytes](this.buffer, used, count));
      const bytes = ([1, 4, 8] as const).find(fits) ?? 8;
      used += padded(count * bytes);
      return bytes;
    });
    writeFileSync(this.descriptor, new Uint8Array(this.buffer, 0, used));
    this.offset += used;
    return { offset: this.offset - used, rows: count, cellBytes };
  }
}

/** Adds each block's rows to its target, in order. */
export async function readBlocks(
  path: string,
  wanted: { block: Block; target: SampleRows; lastOnly: boolean }[],
): Promise<void> {
  const file = await open(path);
  try {
    for (const { block, target, lastOnly } of wanted) {
      const sizes = block.cellBytes.map((bytes) => padded(block.rows * bytes));
      const content = new Uint8Array(sizes.reduce((sum, size) => sum + size, 0));
      const { bytesRead } = await file.read(content, 0, content.length, block.offset);
      if (bytesRead < content.length) throw new Error('The cached samples are incomplete.');
      let start = 0;
      const columns = block.cellBytes.map((bytes, column) => {
        const cells = new Float64Array(new ARRAYS[bytes](content.buffer, start, block.rows));
        start += sizes[column] ?? 0;
        return cells;
      });
      for (let row = lastOnly ? block.rows - 1 : 0; row < block.rows; row += 1) target.add(columns, row);
    }
  } finally {
    await file.close();
  }
}
