import { closeSync, openSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { SampleRows } from './sample-rows';

const ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Float32Array, 8: Float64Array };
type CellBytes = keyof typeof ARRAYS;

/** Where some rows of a stream lie in the cache: column after column, each in the narrowest type that loses nothing. */
export interface Block {
  file: string;
  offset: number;
  rows: number;
  cellBytes: CellBytes[];
}

/** Typed arrays start at multiples of their cell's size. */
const padded = (bytes: number): number => Math.ceil(bytes / 8) * 8;

function narrowest(values: Float64Array): CellBytes {
  let [at, bits] = [0, 0];
  for (; at < values.length && ((values[at] as number) & 0xffff) === values[at]; at += 1) bits |= values[at] as number;
  if (at === values.length) return bits < 256 ? 1 : 2;
  for (; at < values.length; at += 1)
    if (Math.fround(values[at] as number) !== values[at] && !Number.isNaN(values[at])) return 8;
  return 4;
}

/** Writes blocks to a new file. Parquet would be smaller, but encoding it takes longer than all the rest. */
export class BlockWriter {
  private offset = 0;
  private buffer = new ArrayBuffer(0);
  private readonly descriptor: number;

  constructor(
    folder: string,
    private readonly file: string,
  ) {
    this.descriptor = openSync(join(folder, file), 'w');
  }

  write(rows: SampleRows): Block {
    const { length, width } = rows;
    if (this.buffer.byteLength < length * width * 8) this.buffer = new ArrayBuffer(length * width * 16);
    let used = 0;
    const cellBytes = Array.from({ length: width }, (_, index) => {
      const bytes = narrowest(rows.column(index));
      new ARRAYS[bytes](this.buffer, used, length).set(rows.column(index));
      used += padded(length * bytes);
      return bytes;
    });
    writeFileSync(this.descriptor, new Uint8Array(this.buffer, 0, used));
    this.offset += used;
    return { file: this.file, offset: this.offset - used, rows: length, cellBytes };
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** Reads blocks one at a time, each in place of the last. */
export class BlockReader {
  private buffer = new ArrayBuffer(0);

  constructor(
    private readonly folder: string,
    private readonly rows: SampleRows,
  ) {}

  async read({ file, offset, rows, cellBytes }: Block): Promise<SampleRows> {
    const size = cellBytes.reduce((sum: number, bytes) => sum + padded(rows * bytes), 0);
    if (this.buffer.byteLength < size) this.buffer = new ArrayBuffer(size * 2);
    const handle = await open(join(this.folder, file));
    const { bytesRead } = await handle.read(new Uint8Array(this.buffer), 0, size, offset).finally(() => handle.close());
    if (bytesRead < size) throw new Error('The cached samples are incomplete.');
    let end = 0;
    const columns = cellBytes.map((bytes) => {
      const start = end;
      end += padded(rows * bytes);
      return new ARRAYS[bytes](this.buffer, start, rows);
    });
    this.rows.replace(columns);
    return this.rows;
  }
}
