import type { ColumnPreview } from '../../../contract/telemetry';
import { looksLikeTime } from './time-cells';

type Guess = ColumnPreview['guesses'][number];

/** Names for the columns of a file without a header: by their units, their values, and the order that people ask in. */
export function guessColumns(rows: string[][], width: number): Guess[] {
  const columns = Array.from({ length: width }, (_, index) => {
    const cells = rows.map((row) => row[index] ?? '').filter((cell) => /\d/.test(cell));
    const values = cells.map((cell) => parseFloat(cell.replace(',', '.')));
    const unit = /^[\d.,]+\s*(\D*)$/.exec(cells[0] ?? '')?.[1]?.toLowerCase();
    return { cells, values, unit, least: Math.min(...values), most: Math.max(...values) };
  });
  const hasUnits = columns.some(({ unit }) => unit);
  const isMemory = ({ unit, most }: (typeof columns)[number]): boolean =>
    /^[kmg]i?b$/.test(unit ?? '') || (!hasUnits && unit === '' && most > 1000 && most < 1e6);
  const memories = columns.filter(isMemory);
  // A card's size never changes, and nothing exceeds it.
  const total = memories.find(
    (column) =>
      memories.length > 1 && column.least === column.most && memories.every(({ most }) => most <= column.most),
  );
  const taken = new Set<Guess>();
  return columns.map((column, index) => {
    const { cells, values, unit, least, most } = column;
    const count = most + 1;
    const cycles = count > 1 && count <= 16 && values.every((value, row) => value === ((values[0] ?? 0) + row) % count);
    const fitting = (): Guess[] => {
      if (looksLikeTime(cells[0] ?? '')) return ['timestamp'];
      if (unit === undefined || column === total) return [];
      if (unit === '' && (cycles || (most === 0 && hasUnits && index < 3))) return ['index'];
      if (isMemory(column)) return ['memory.used', 'memory.free'];
      if (unit === 'w' || (!hasUnits && cells.some((cell) => /[.,]\d/.test(cell)))) return ['power.draw'];
      if (unit === '' && least >= 15 && most < 100 && (hasUnits || taken.has('utilization.gpu')))
        return ['temperature.gpu', 'temperature.memory'];
      return unit === '%' || (!hasUnits && most <= 100) ? ['utilization.gpu', 'utilization.memory'] : [];
    };
    const guess = fitting().find((name) => !taken.has(name)) ?? '-';
    taken.add(guess);
    return guess;
  });
}
