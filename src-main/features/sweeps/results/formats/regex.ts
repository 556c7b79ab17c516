import { createContext, Script } from 'node:vm';
import { errorCode, fieldError } from '../../../../contract/common';
import { compilePattern } from '../../plan/definition';
import { cellOf, type Format, type Row } from './format';

const TIMEOUT_MS = 1000;
/** How much unmatched text is kept for a match that goes on in the next piece. */
const CARRY_LENGTH = 8192;

/** A match cannot be interrupted from JavaScript, but a script of the `vm` module can be given a time limit. */
const search = new Script('[...text.matchAll(pattern)]');
const context = createContext({});

function matchesIn(text: string, pattern: RegExp): RegExpExecArray[] {
  try {
    return search.runInContext(Object.assign(context, { text, pattern }), { timeout: TIMEOUT_MS }) as RegExpExecArray[];
  } catch (error) {
    if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw fieldError(
      'results.pattern',
      'takes too long on this output, and was stopped.',
      'A repeat inside a repeat, as in (a+)+, does that.',
    );
  } finally {
    context.text = '';
  }
}

function rowOf(match: RegExpExecArray): Row {
  const groups: (string | undefined)[] = match.length > 1 ? match.slice(1) : [match[0]];
  const named: [string, string | undefined][] = match.groups
    ? Object.entries(match.groups)
    : groups.map((text, index) => [groups.length > 1 ? `value_${index + 1}` : 'value', text]);
  return new Map(named.flatMap(([name, text]) => (text?.trim() ? [[name, cellOf(text.trim())]] : [])));
}

/** A row per match, with a value per group. */
export class RegexFormat implements Format {
  readonly kind = 'series';
  readonly keys = [];
  private readonly pattern: RegExp;
  private carry = '';

  constructor(source: string | undefined) {
    this.pattern = compilePattern(source);
  }

  read(piece: string): Row[] {
    const text = this.carry + piece;
    const matches = Array.from(matchesIn(text, this.pattern));
    const last = matches.at(-1);
    const from = Math.max(last ? last.index + last[0].length : 0, text.length - CARRY_LENGTH);
    this.carry = from === 0 ? text : text.slice(text.indexOf('\n', from - 1) + 1);
    return matches.map(rowOf).filter((row) => row.size > 0);
  }
}
