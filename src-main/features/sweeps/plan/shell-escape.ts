import { quote } from '../../../platform/connection/quote';
import { inputError } from '../../../contract/common';
import { isDoubleQuoted, type Frame, type HoleContext } from '../../../contract/sweeps';

const forDoubleQuotes = (value: string): string => value.replace(/[\\$`"]/g, '\\$&');
const forExpandingText = (value: string): string => value.replace(/[\\$`]/g, '\\$&');

function unsafe(name: string, value: string, why: string): Error {
  return inputError(`The value ${JSON.stringify(value)} of {${name}} ${why}.`, { field: 'script' });
}

function escapeInnermost(name: string, value: string, context: HoleContext, frame: Frame): string {
  // Each of these makes what stands before the value mean what it would without it.
  const lead = (separator: string): string => (context.afterBackslash ? '\\' : context.afterVariable ? separator : '');
  switch (frame.kind) {
    case 'code': {
      const word = context.beforeRedirection && /^\d+$/.test(value) ? `'${value}'` : value && quote(value);
      return lead('""') + word;
    }
    case 'expansion':
      if (!isDoubleQuoted(context.frames)) return lead('""') + (value && quote(value));
      // Here bash sees a process substitution in "<(" even between quotes, so an empty expansion parts the two.
      return `${lead('""')}"${forDoubleQuotes(value).replace(/(?<=[<>])\(/g, () => '${0+}(')}"`;
    case 'single':
      return value.replaceAll("'", `'\\''`);
    case 'ansi':
      return lead('') + value.replace(/[\\']/g, '\\$&');
    case 'double':
      return lead('""') + forDoubleQuotes(value);
    case 'heredoc':
      return frame.literal ? value : lead('${0+}') + forExpandingText(value);
    case 'comment':
      return value.replace(/[\r\n]+/g, ' ');
    case 'arithmetic':
      if (!/^[+-]?[\w.]+$/.test(value)) throw unsafe(name, value, 'is not a number, and stands in (( ))');
      return value;
  }
}

/** Spells a value so that, at this place in a script, the shell hands it on exactly as typed. */
export function escapeFor(context: HoleContext, name: string, value: string): string {
  if (value.includes('\0')) throw unsafe(name, value, 'holds a NUL character');
  let text: string | null = null;
  for (const frame of [...context.frames].reverse()) {
    text ??= escapeInnermost(name, value, context, frame);
    if (frame.kind === 'code' && frame.closer === '`') text = forExpandingText(text);
    if (frame.kind === 'heredoc' && value.split('\n').some((line) => line.replace(/^\t+/, '') === frame.delimiter)) {
      throw unsafe(name, value, `would end the here-document <<${frame.delimiter} that it stands in`);
    }
  }
  return text ?? value;
}
