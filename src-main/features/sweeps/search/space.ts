import { fieldError, type Distribution } from '../../../contract/common';
import { numberIn } from '../../../contract/sweeps';

export type Configuration = Record<string, string>;

/** A parameter, or several that vary together, laid out from 0 to 1. */
export interface Dimension {
  /** Whether values that lie close to each other are alike. */
  isOrdered: boolean;
  /** How many values it has. */
  size: number;
  at(position: number): Configuration;
  /** Null for a value that it does not have. */
  positionOf(configuration: Configuration): number | null;
}

export interface Space {
  /** Of all parameters, in their order. */
  names: string[];
  dimensions: Dimension[];
  /** The runs of each configuration: the values that are averaged over, and the repeats. */
  variants: { parameters: Configuration; repeat: number }[];
  isExcluded(parameters: Configuration): boolean;
}

/** Of a value, counted from the first digit in which the bounds differ. */
const DIGITS = 5;

const indexAt = (position: number, size: number): number => Math.min(size - 1, Math.floor(position * size));
const within = (position: number): number | null => (position >= 0 && position <= 1 ? position : null);

export function listDimension(choices: Configuration[], isOrdered: boolean): Dimension {
  const names = Object.keys(choices[0] ?? {});
  const keyOf = (configuration: Configuration): string => names.map((name) => configuration[name]).join('\0');
  const distinct = [...new Map(choices.map((choice) => [keyOf(choice), choice]))];
  const positions = new Map(distinct.map(([key], index) => [key, (index + 0.5) / distinct.length]));
  return {
    isOrdered,
    size: distinct.length,
    at: (position) => distinct[indexAt(position, distinct.length)]?.[1] ?? {},
    positionOf: (configuration) => positions.get(keyOf(configuration)) ?? null,
  };
}

function boundsOf(field: string, kind: Distribution, texts: string[]): [number, number] {
  const [low = 0, high = 0] = texts.map((text) => {
    const number = numberIn(text.trim());
    if (number === null) throw fieldError(field, text ? `needs numbers, not "${text}".` : 'needs both its bounds.');
    if (kind === 'integer' && !Number.isSafeInteger(number))
      throw fieldError(field, `needs whole numbers, not ${text}.`);
    return number;
  });
  if (!(low < high && Number.isFinite(high - low)))
    throw fieldError(field, `must go from a lower to a higher number, not from ${texts.join(' to ')}.`);
  if (kind === 'logUniform' && low <= 0) throw fieldError(field, `must start above 0, not at ${texts[0] ?? ''}.`);
  return [low, high];
}

export function rangeDimension(name: string, kind: Distribution, bounds: string[]): Dimension {
  const [low, high] = boundsOf(`parameters.${name}.${kind}`, kind, bounds);
  const numberOf = (configuration: Configuration): number => numberIn(configuration[name]) ?? NaN;
  if (kind === 'integer') {
    const size = high - low + 1;
    return {
      isOrdered: true,
      size,
      at: (position) => ({ [name]: String(low + indexAt(position, size)) }),
      positionOf: (configuration) => within((numberOf(configuration) - low + 0.5) / size),
    };
  }
  const [scale, unscale] = kind === 'uniform' ? [Number, Number] : [Math.log, Math.exp];
  const width = scale(high) - scale(low);
  const magnitude = (number: number): number => Math.floor(Math.log10(Math.abs(number)));
  return {
    isOrdered: true,
    size: Infinity,
    at(position) {
      const value = unscale(scale(low) + position * width);
      const digits = DIGITS + 1 + (kind === 'uniform' ? magnitude(value) - magnitude(width) : -magnitude(width));
      const rounded = Number(value.toPrecision(Math.min(17, Math.max(1, digits))));
      return { [name]: String(Math.min(high, Math.max(low, rounded))) };
    },
    positionOf: (configuration) => within((scale(numberOf(configuration)) - scale(low)) / width),
  };
}

/** How many runs a search comes to: whole configurations, and each at most once. */
export function budgetOf({ dimensions, variants }: Space, runs: number): number {
  const configurations = dimensions.reduce((product, { size }) => product * size, 1);
  return Math.min(Math.floor(runs / variants.length), configurations) * variants.length;
}
