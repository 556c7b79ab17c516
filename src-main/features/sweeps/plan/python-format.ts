import { inputError } from '../../../contract/common';

const SPEC = /^(?:(.)?([<>^=]))?([+ -])?(0)?(\d{1,4})?([,_])?(?:\.(\d{1,2}))?([sdfFeEgGxX%])?$/;

function exponential(number: number, precision: number): string {
  return number.toExponential(precision).replace(/e([+-])(\d)$/, 'e$10$2');
}

/** Python rounds an exact half to the even digit, and JavaScript away from zero. */
function fixed(number: number, precision: number): string {
  const longer = number.toFixed(precision + 25);
  const isTieAfterEven = /[02468]\.?50{24}$/.test(longer);
  return isTieAfterEven ? longer.slice(0, -25).replace(/\.$/, '') : number.toFixed(precision);
}

function general(number: number, precision: number): string {
  const digits = Math.max(1, precision);
  const exponent = Number(number.toExponential(digits - 1).split('e')[1]);
  const text =
    exponent < -4 || exponent >= digits ? exponential(number, digits - 1) : fixed(number, digits - 1 - exponent);
  return text.replace(/(\.\d*?)0+(?=e|$)/, '$1').replace(/\.(?=e|$)/, '');
}

function digitsOf(number: number, type: string, precision: number): string {
  const lower = type.toLowerCase();
  const formats: Record<string, () => string> = {
    d: () => BigInt(number).toString(),
    x: () => BigInt(number).toString(16),
    f: () => fixed(number, precision),
    e: () => exponential(number, precision),
    g: () => general(number, precision),
    '%': () => `${fixed(number * 100, precision)}%`,
  };
  const text = formats[lower]?.() ?? '';
  return lower === type ? text : text.toUpperCase();
}

/** Applies a format of Python's `str.format`, such as `03d` or `.2f`. A value that reads as a number counts as one. */
export function pythonFormat(name: string, value: string, format: string): string {
  if (format === '') return value;
  const match = SPEC.exec(format);
  const refuse = (why: string): Error =>
    inputError(`{${name}:${format}} cannot be filled in: ${why}.`, { field: 'script' });
  if (!match) throw refuse('Jobdeck does not know this format');
  const [, fill, align, sign, zero, width = '0', grouping, precision, type] = match;
  const isNumber = value.trim() !== '' && Number.isFinite(Number(value)) && type !== 's';
  if (!isNumber && type !== undefined && type !== 's') throw refuse(`"${value}" is not a number`);
  if (/[dx]/i.test(type ?? '') && !Number.isInteger(Number(value))) throw refuse(`"${value}" is not a whole number`);

  let prefix = '';
  let text = precision === undefined ? value : value.slice(0, Number(precision));
  if (isNumber) {
    const numberType = type ?? (precision === undefined ? undefined : 'g');
    prefix = Number(value) < 0 ? '-' : sign === '+' || sign === ' ' ? sign : '';
    text = numberType
      ? digitsOf(Math.abs(Number(value)), numberType, Number(precision ?? 6))
      : value.replace(/^[+-]/, '');
    if (grouping) text = text.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, grouping));
  }
  const padding = Math.max(0, Number(width) - prefix.length - text.length);
  const pad = (length: number): string => (fill ?? (zero ? '0' : ' ')).repeat(length);
  const side = align ?? (!isNumber ? '<' : zero ? '=' : '>');
  if (side === '=') return prefix + pad(padding) + text;
  const before = side === '>' ? padding : side === '^' ? Math.floor(padding / 2) : 0;
  return pad(before) + prefix + text + pad(padding - before);
}
