import type { Format, Row } from './format';

const MAX_DOCUMENT_LINES = 20_000;
const PYTHON_TOKEN = /"(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'|-?\b(?:NaN|nan|Infinity|inf)\b|\b(True|False|None)\b/g;

/** Takes a printed Python dict too, and the `NaN` that Python's own JSON has. */
function parseLoosely(text: string): unknown {
  const asJson = (token: string, quoted?: string, word?: string): string => {
    if (word) return word === 'None' ? 'null' : word.toLowerCase();
    return token.startsWith('"') ? token : JSON.stringify(quoted ?? token);
  };
  try {
    return JSON.parse(text.replace(PYTHON_TOKEN, asJson));
  } catch {
    return null;
  }
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Nested objects give names with dots. */
function flattened(record: Record<string, unknown>, prefix = '', row: Row = new Map()): Row {
  for (const [key, value] of Object.entries(record)) {
    if (isRecord(value) && prefix.length < 200) flattened(value, `${prefix}${key}.`, row);
    else if (typeof value === 'number' || typeof value === 'string' || value === null) row.set(prefix + key, value);
    else row.set(prefix + key, JSON.stringify(value));
  }
  return row;
}

/** An object per line, perhaps after a logger's prefix, or objects that are indented over many lines. */
export class JsonFormat implements Format {
  readonly kind = 'series';
  readonly keys = [];
  private document: string[] = [];

  read(text: string): Row[] {
    return text.split('\n').flatMap((line) => {
      const value = this.valueEndingAt(line.trimEnd());
      return [value]
        .flat()
        .flatMap((item) => (isRecord(item) && Object.keys(item).length > 0 ? [flattened(item)] : []));
    });
  }

  private valueEndingAt(line: string): unknown {
    if (line === '{' || line === '[') this.document = [line];
    else if (this.document.length > 0 && /^([\s\]}"{]|$)/.test(line) && this.document.length < MAX_DOCUMENT_LINES) {
      this.document.push(line);
      if (/^[\]}]/.test(line)) return parseLoosely(this.document.splice(0).join('\n'));
    } else {
      this.document = [];
      if (line.startsWith('[{') && line.endsWith(']')) return parseLoosely(line);
      if (line.endsWith('}')) return parseLoosely(line.slice(line.indexOf('{')));
    }
    return null;
  }
}
