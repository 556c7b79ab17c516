import type { Parameter } from '../../../contract/sweeps';
import { fieldError } from '../../../contract/common';

/** A parameter's values, counted without being made, so that a huge range is refused at once. */
export interface Values {
  length: number;
  at(index: number): string | undefined;
}

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;

/** `digits` times ten to the `exponent`: exact, where 0.1 + 0.2 in floating point is not. */
interface Decimal {
  digits: bigint;
  exponent: number;
}

export function parseDecimal(text: string, field: string): Decimal {
  const [, sign, whole = '', fraction = '', exponent = '0'] = NUMBER.exec(text.trim()) ?? [];
  if (sign === undefined) {
    const hint = /^-?\d+,\d+$/.test(text) ? `Write decimals with a point: ${text.replace(',', '.')}` : undefined;
    throw fieldError(field, text === '' ? 'is required.' : `must be a number, not "${text}".`, hint);
  }
  return { digits: BigInt(sign + whole + fraction), exponent: Number(exponent) - fraction.length };
}

/** Spells a number in the manner of `model`, the range's first value: with an exponent, zero-padded, or plain. */
export function spell({ digits, exponent }: Decimal, model: string): string {
  const sign = digits < 0n ? '-' : '';
  const text = (digits < 0n ? -digits : digits).toString();
  const magnitude = text.length - 1 + exponent;
  if (/e/i.test(model) && digits !== 0n && magnitude !== 0) {
    return `${sign}${`${text.slice(0, 1)}.${text.slice(1)}`.replace(/\.?0*$/, '')}e${magnitude}`;
  }
  const padded = exponent >= 0 ? text + '0'.repeat(digits === 0n ? 0 : exponent) : text.padStart(1 - exponent, '0');
  const point = padded.length + Math.min(0, exponent);
  const fraction = padded.slice(point).replace(/0+$/, '');
  const width = /^0\d+/.exec(model)?.[0].length ?? 0;
  return sign + padded.slice(0, point).padStart(width, '0') + (fraction && `.${fraction}`);
}

function linear(from: string, to: string, step: string | undefined, field: string): Values {
  const [first, last] = [parseDecimal(from, `${field}.from`), parseDecimal(to, `${field}.to`)];
  const stride = parseDecimal(step ?? (Number(to) < Number(from) ? '-1' : '1'), `${field}.step`);
  const exponent = Math.min(first.exponent, last.exponent, stride.exponent);
  const scaled = (number: Decimal): bigint => number.digits * 10n ** BigInt(number.exponent - exponent);
  const span = scaled(last) - scaled(first);
  if (stride.digits === 0n || span * stride.digits < 0n) {
    throw fieldError(`${field}.step`, `of ${step ?? ''} never gets from ${from} to ${to}.`);
  }
  return {
    length: Number(span / scaled(stride)) + 1,
    at: (index) => spell({ digits: scaled(first) + BigInt(index) * scaled(stride), exponent }, from),
  };
}

function geometric(from: string, to: string, factor: string, field: string): Values {
  for (const [key, text] of Object.entries({ from, to, factor })) parseDecimal(text, `${field}.${key}`);
  const steps = Math.log(Number(to) / Number(from)) / Math.log(Number(factor));
  if (!Number.isFinite(steps) || steps < 0 || Number(factor) <= 0) {
    throw fieldError(`${field}.factor`, `of ${factor} never gets from ${from} to ${to}.`);
  }
  return {
    // The logarithms can fall a hair short of a whole number.
    length: Math.floor(steps + 1e-9) + 1,
    at: (index) => {
      const value = Number(from) * Number(factor) ** index;
      return spell(parseDecimal(Number.isSafeInteger(value) ? String(value) : value.toPrecision(12), field), from);
    },
  };
}

export function valuesOf(name: string, { values, from, to, step, factor }: Parameter): Values {
  const field = `parameters.${name}`;
  if (values !== undefined) {
    if ((from ?? to ?? step ?? factor) !== undefined) throw fieldError(field, 'has both values and a range.');
    if (values.length === 0) throw fieldError(field, 'has no values.');
    return values;
  }
  if (from === undefined || to === undefined) throw fieldError(field, 'needs a list of values, or "from" and "to".');
  if (step !== undefined && factor !== undefined) throw fieldError(field, 'can have a step or a factor, but not both.');
  return factor === undefined ? linear(from, to, step, field) : geometric(from, to, factor, field);
}
