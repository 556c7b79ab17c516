/** Samples of one stream, column after column: the times, then each metric. NaN is a missing value. */
export class SampleRows {
  length = 0;
  private cells = new Float64Array(0);
  private capacity = 0;

  constructor(readonly width: number) {}

  static of(columns: Float64Array[]): SampleRows {
    const rows = new SampleRows(columns.length);
    rows.replace(columns);
    return rows;
  }

  column(index: number): Float64Array {
    return this.cells.subarray(index * this.capacity, index * this.capacity + this.length);
  }

  /** A copy of each column, which can go to another thread. */
  copy(): Float64Array[] {
    return Array.from({ length: this.width }, (_, index) => this.column(index).slice());
  }

  timeAt(row: number): number {
    return row >= 0 && row < this.length ? (this.cells[row] as number) : NaN;
  }

  /** Copies one row into `target`. */
  rowAt(row: number, target: Float64Array): Float64Array {
    for (let index = 0; index < this.width; index += 1)
      target[index] = this.cells[index * this.capacity + row] as number;
    return target;
  }

  add(row: Float64Array): void {
    if (this.length === this.capacity) this.replace(this.copy(), this.length * 2 + 15);
    const { cells, capacity, width } = this;
    for (let index = 0, at = this.length; index < width; index += 1, at += capacity) cells[at] = row[index] as number;
    this.length += 1;
  }

  replace(columns: ArrayLike<number>[], room = columns[0]?.length ?? 0): void {
    if (room > this.capacity) [this.cells, this.capacity] = [new Float64Array(room * this.width), room];
    for (const [index, column] of columns.entries()) this.cells.set(column, index * this.capacity);
    this.length = columns[0]?.length ?? 0;
  }

  keepLast(): void {
    const last = this.rowAt(this.length - 1, new Float64Array(this.width));
    this.length = 0;
    this.add(last);
  }

  /** The first row whose time passes a test that later ones pass too; `length` if none does. */
  firstWhere(passes: (time: number) => boolean): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (passes(this.timeAt(middle))) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
