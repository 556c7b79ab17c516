// The placeholder {= nodes * 18}. It computes with fractions of whole numbers, so nothing is rounded.
import { fieldError } from '../../../contract/common';
import { NAME } from '../../../contract/sweeps';
import { parseDecimal, spell } from './ranges';

type Fraction = readonly [top: bigint, bottom: bigint];
type Term = (valueOf: (name: string) => string) => Fraction;

const TOKEN = new RegExp(String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|${NAME}|\S`, 'g');
const MOST_CHARACTERS = 500;
const LEVELS = [
  ['+', '-'],
  ['*', '/', '%'],
];

function fractionOf(text: string, field: string): Fraction {
  const { digits, exponent } = parseDecimal(text, field);
  return exponent < 0 ? [digits, 10n ** BigInt(-exponent)] : [digits * 10n ** BigInt(exponent), 1n];
}

function combine(operator: string, [a, b]: Fraction, [c, d]: Fraction): Fraction | null {
  if (operator === '+' || operator === '-') return [operator === '+' ? a * d + c * b : a * d - c * b, b * d];
  if (operator === '*') return [a * c, b * d];
  if (c === 0n) return null;
  // The remainder has the sign of the dividend, as in a shell.
  return operator === '/' ? [a * d, b * c] : [(a * d) % (c * b), b * d];
}

/** Gives what works out the expression from the values of its names. */
export function compileArithmetic(source: string, field: string): (valueOf: (name: string) => string) => string {
  const refuse = (why: string, hint?: string) =>
    fieldError(field, `has {=${source.slice(0, 60)}}, which ${why}.`, hint);
  if (source.length > MOST_CHARACTERS) throw refuse(`is longer than ${MOST_CHARACTERS} characters`);
  const tokens: string[] = source.match(TOKEN) ?? [];
  const unreadable = (token: string | undefined) =>
    refuse(
      token ? `cannot have "${token}" there` : 'is incomplete',
      'It takes numbers, names, + - * / % and brackets.',
    );

  function operand(): Term {
    const token = tokens.shift() ?? '';
    if (token === '-') {
      const inner = operand();
      return (valueOf) => combine('-', [0n, 1n], inner(valueOf)) ?? [0n, 1n];
    }
    if (token === '(') {
      const [inner, end] = [expression(0), tokens.shift()];
      if (end !== ')') throw unreadable(end);
      return inner;
    }
    if (/^\.?\d/.test(token)) return () => fractionOf(token, field);
    if (!/^\w/.test(token)) throw unreadable(token);
    return (valueOf) => {
      try {
        return fractionOf(valueOf(token), field);
      } catch {
        throw refuse(`needs a number, and ${token} is "${valueOf(token)}"`);
      }
    };
  }

  function expression(level: number): Term {
    const next = (): Term => (level + 1 < LEVELS.length ? expression(level + 1) : operand());
    let term = next();
    while (LEVELS[level]?.includes(tokens[0] ?? '')) {
      const [left, operator, right] = [term, tokens.shift() ?? '', next()];
      term = (valueOf) => {
        const value = combine(operator, left(valueOf), right(valueOf));
        if (!value) throw refuse('divides by zero');
        return value;
      };
    }
    return term;
  }

  const whole = expression(0);
  if (tokens.length > 0) throw unreadable(tokens[0]);
  return (valueOf) => {
    const [top, bottom] = whole(valueOf);
    // A decimal that ends has no more places than its divisor has factors of 2 or 5.
    const places = bottom.toString(2).length;
    const scaled = top * 10n ** BigInt(places);
    if (scaled % bottom === 0n) return spell({ digits: scaled / bottom, exponent: -places }, '');
    throw refuse(`comes to ${top}/${bottom}, and has no exact decimal`, 'To round a / b down, write (a - a % b) / b.');
  };
}
