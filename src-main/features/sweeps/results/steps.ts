import { isCounter, type ResultCell } from '../../../contract/sweeps';

/** The values of one step, by the places of their columns. They may have been printed on several lines. */
export type Step = ResultCell[];

export interface Cell {
  name: string;
  position: number;
  value: ResultCell;
}

/** Tells which lines belong to one step: a step ends where a counter moves on, or a name comes again. */
export class Steps {
  private step: Step = [];
  private readonly counters = new Map<string, boolean>();
  private readonly counterIndices = new Set<number>();

  stepOf(cells: Cell[]): Step {
    const counts = ({ name, position }: Cell): boolean => {
      if (!this.counters.has(name)) this.counters.set(name, isCounter(name));
      if (this.counters.get(name)) this.counterIndices.add(position);
      return this.counterIndices.has(position);
    };
    const hasCounter = cells.filter(counts).length > 0;
    const clashes = ({ position, value }: Cell): boolean =>
      this.step[position] !== undefined && (!this.counterIndices.has(position) || this.step[position] !== value);
    if (cells.some(clashes)) {
      const last = this.step;
      this.step = [];
      for (const index of hasCounter ? [] : this.counterIndices)
        if (last[index] !== undefined) this.step[index] = last[index];
    }
    for (const { position, value } of cells) this.step[position] = value;
    return this.step;
  }
}
