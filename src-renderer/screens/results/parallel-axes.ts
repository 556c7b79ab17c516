import { formatNumber, goalOf, isCounter, numberIn, type ResultTable } from '$contract/sweeps';
import { spansDecades, textOf, valuesOf, variablesOf, type Row, type Variable } from './chart-choices';

const MOST_AXES = 12;
const MOST_LABELS = 10;
const LEAST_GAP = 0.06;

export interface Axis {
  name: string;
  /** From 0 at the bottom to 1 at the top; null for a row without a value. */
  heightOf(row: Row): number | null;
  ticks: { height: number; label: string }[];
}

/** What is dragged out on each axis, by its name. */
export type Brushes = Record<string, [low: number, high: number] | undefined>;

function axisOf(rows: Row[], variable: Variable): Axis {
  const { name, index, numeric, role } = variable;
  const texts = valuesOf(rows, variable).filter((text) => !numeric || numberIn(text) !== null);
  const isLog = Number(texts[0]) > 0 && spansDecades(rows, variable, role === 'parameter' ? 16 : 100);
  const [scale, unscale] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = [scale(Number(texts[0])), scale(Number(texts.at(-1)))];
  const places = new Map(texts.map((text, place) => [text, (place + 0.5) / texts.length]));
  const heightAt = (text: string): number | null => {
    if (!numeric) return places.get(text) ?? null;
    return numberIn(text) === null ? null : high > low ? (scale(Number(text)) - low) / (high - low) : 0.5;
  };
  const stride = Math.ceil(texts.length / MOST_LABELS);
  const isCrowded = texts.some(
    (text, place) => place > 0 && (heightAt(text) ?? 0) - (heightAt(texts[place - 1] ?? '') ?? 0) < LEAST_GAP,
  );
  const isListed = !numeric || (role !== 'value' && stride === 1 && !isCrowded) || low === high;
  return {
    name,
    heightOf: (row) => (row[index] === null ? null : heightAt(textOf(row, variable))),
    ticks: isListed
      ? texts.flatMap((label, place) => (place % stride === 0 ? { label, height: heightAt(label) ?? 0 } : []))
      : [0, 0.25, 0.5, 0.75, 1].map((height) => ({
          height,
          label: formatNumber(Number(unscale(low + height * (high - low)).toPrecision(3))),
        })),
  };
}

/** The parameters that vary, and last the objective, or without one the values. */
export function axesOf(table: ResultTable): Axis[] {
  const variables = variablesOf(table);
  const inputs = variables.filter(
    (variable) => ['origin', 'parameter', 'key'].includes(variable.role) && valuesOf(table.rows, variable).length > 1,
  );
  const values = variables.filter(({ role, numeric, name }) => role === 'value' && numeric && !isCounter(name));
  const goal = variables.filter(
    ({ name, numeric }) => numeric && name === (table.objective && goalOf(table.objective).name),
  );
  const outputs = goal.length > 0 ? goal : values.slice(0, 3);
  return [...inputs.slice(0, MOST_AXES - outputs.length), ...outputs].map((variable) => axisOf(table.rows, variable));
}

export const isBrushed = (row: Row, axes: Axis[], brushes: Brushes): boolean =>
  axes.every((axis) => {
    const [brush, height] = [Object.hasOwn(brushes, axis.name) ? brushes[axis.name] : undefined, axis.heightOf(row)];
    return !brush || (height !== null && height >= brush[0] && height <= brush[1]);
  });
