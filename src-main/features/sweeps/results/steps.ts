import { isCounter, type ResultCell } from '../../../contract/sweeps/results';

/** The values of one step, by the places of their columns. They may have been printed on several lines. */
export type Step = ResultCell[];

export interface Cell {
  name: string;
  place: number;
  value: ResultCell;
}

/** Tells which lines belong to one step: a step ends where a counter moves on, or a name comes again. */
export class Steps {
  private step: Step = [];
  private readonly counters = new Map<string, boolean>();
  private readonly counterPlaces = new Set<number>();

  stepOf(cells: Cell[]): Step {
    const counts = ({ name, place }: Cell): boolean => {
      if (!this.counters.has(name)) this.counters.set(name, isCounter(name));
      if (this.counters.get(name)) this.counterPlaces.add(place);
      return this.counterPlaces.has(place);
    };
    const hasCounter = cells.filter(counts).length > 0;
    const clashes = ({ place, value }: Cell): boolean =>
      this.step[place] !== undefined && (!this.counterPlaces.has(place) || this.step[place] !== value);
    if (cells.some(clashes)) {
      const last = this.step;
      this.step = [];
      for (const index of hasCounter ? [] : this.counterPlaces)
        if (last[index] !== undefined) this.step[index] = last[index];
    }
    for (const { place, value } of cells) this.step[place] = value;
    return this.step;
  }
}
