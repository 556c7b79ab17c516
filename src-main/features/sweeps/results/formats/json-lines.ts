import { isRecord } from '../../../../contract/common';
import { cellOf, MAX_COLUMNS, type Format, type Row } from './format';

const PYTHON_TOKEN =
  /"[^"\\]*(?:\\.[^"\\]*)*"|'([^'\\]*(?:\\.[^'\\]*)*)'|-?\b(?:NaN|nan|Infinity|inf)\b|\b(True|False|None)\b|,(?=\s*[\]}])/g;
const OPENS_DOCUMENT = /^\s*(\{\s*(["']|$)|\[\s*(\{|$))/;
const MAY_GO_ON = /^([\s\]}"'{,]|$)/;

/** Takes a printed Python dict too, and the `NaN` that Python's own JSON has. */
function parseLoosely(text: string): unknown {
  const asJson = (token: string, quoted?: string, word?: string): string => {
    if (token === ',') return '';
    if (word) return word === 'None' ? 'null' : word.toLowerCase();
    return token.startsWith('"') ? token : JSON.stringify(quoted ?? token);
  };
  try {
    return JSON.parse(text.replace(PYTHON_TOKEN, asJson));
  } catch {
    return null;
  }
}

/** How many more brackets a line opens than it closes. */
function opened(line: string): number {
  const bare = line.replace(PYTHON_TOKEN, '');
  return bare.replace(/[^[{]+/g, '').length - bare.replace(/[^\]}]+/g, '').length;
}

/** Nested objects give names with dots. */
function flattened(record: Record<string, unknown>, prefix = '', row: Row = new Map()): Row {
  for (const [key, value] of Object.entries(record)) {
    if (isRecord(value) && prefix.length < 200) flattened(value, `${prefix}${key}.`, row);
    // Some trainers print numbers in quotes. One that ends in a zero may be a version.
    else if (typeof value === 'string' && /^-?[\d.]+(e[+-]?\d+)?$(?<!\.\d*0)/.test(value))
      row.set(prefix + key, cellOf(value));
    else if (typeof value === 'number' || typeof value === 'string' || value === null) row.set(prefix + key, value);
    else row.set(prefix + key, JSON.stringify(value));
  }
  return row;
}

/** Where there are too many names to keep, a large object, as of each sample's score, must not crowd out the rest. */
function rowOf(record: Record<string, unknown>): Row {
  const row = flattened(record);
  if (row.size <= MAX_COLUMNS) return row;
  const parts = Object.entries(record).map(([key, value]) => [...flattened({ [key]: value })]);
  return new Map(parts.sort((a, b) => a.length - b.length).flat());
}

/** The `trainer_state.json` of Hugging Face has a list of all that was logged. */
function rowsOf(value: unknown): Row[] {
  if (Array.isArray(value)) return value.filter(isRecord).map(rowOf);
  if (!isRecord(value)) return [];
  const { log_history: history, epoch: _epoch, stateful_callbacks: _callbacks, ...state } = value;
  return Array.isArray(history) ? [rowOf(state), ...rowsOf(history)] : [rowOf(value)];
}

/** An object per line, perhaps after a logger's prefix, or objects that go on over many lines. */
export class JsonFormat implements Format {
  readonly kind = 'series';
  readonly keys = [];
  private document: string[] = [];
  private depth = 0;

  get isInDocument(): boolean {
    return this.depth > 0;
  }

  read(text: string): Row[] {
    const rows = text.split('\n').flatMap((line) => rowsOf(this.valueEndingAt(line.trimEnd())));
    return rows.filter((row) => row.size > 0);
  }

  private valueEndingAt(line: string): unknown {
    // An object that was cut off must not swallow the lines that follow it.
    const startsAnew = /^\{["']/.test(line) && !/[[,]$/.test(this.document.at(-1) ?? '');
    if (!MAY_GO_ON.test(line) || startsAnew) this.depth = 0;
    if (this.depth <= 0) [this.document, this.depth] = [[], 0];
    if (this.depth === 0 && !OPENS_DOCUMENT.test(line))
      return line.endsWith('}') ? parseLoosely(line.slice(line.indexOf('{'))) : null;
    const whole = this.depth === 0 && /[\]}]$/.test(line) ? parseLoosely(line) : null;
    if (whole !== null || line === '') return whole;
    this.document.push(line);
    this.depth += opened(line);
    return this.depth === 0 ? parseLoosely(this.document.join('\n')) : null;
  }
}
