// Slurm keeps an sbatch command line without its quoting, so a value with a space has to be put together again.
import type { Option } from '../requests';
import { fullName, LONG_NAMES, takesValue } from './option-names';

export interface SubmitLine {
  options: Option[];
  /** As it was typed; null if the script came on standard input, or from `--wrap`. */
  file: string | null;
  args: string[];
}

/** The words that could name the script: each that is no option, alone and with the next few. */
export function fileCandidates(line: string): string[] {
  const all = line.split(' ').slice(1, 200);
  const phrasesFrom = (at: number): string[] => [1, 2, 3].map((length) => all.slice(at, at + length).join(' '));
  return [...new Set(all.flatMap((word, at) => (word === '' || word.startsWith('-') ? [] : phrasesFrom(at))))];
}

/** `isScript` tells whether some words name the script. Those before it that are no option belong to the last value. */
export function parseSubmitLine(line: string, isScript: (phrase: string) => boolean): SubmitLine {
  const rest = line.split(' ').slice(1);
  const options: Option[] = [];
  for (let word; (word = rest.shift()) !== undefined;) {
    const [, long, short, inline] = /^(?:--([\w-]+)|-([A-Za-z]))(?:=?([^]+))?$/.exec(word) ?? [];
    const name = long === undefined ? LONG_NAMES[short ?? ''] : fullName(long);
    if (name === 'wrap') {
      options.push({ name, value: [inline ?? [], rest].flat().join(' ') });
      break;
    }
    if (name !== undefined) {
      options.push({ name, value: inline ?? (takesValue(name) && !word.endsWith('=') ? (rest.shift() ?? '') : null) });
      continue;
    }
    const phrases = [0, 1, 2].map((more) => [word, ...rest.slice(0, more)].join(' '));
    const [found, last] = [phrases.findIndex(isScript), options.at(-1)];
    if (found >= 0 || last?.value == null) {
      const length = Math.max(found, 0);
      return { options, file: phrases[length] ?? word, args: rest.slice(length) };
    }
    last.value += ` ${word}`;
  }
  return { options, file: null, args: [] };
}
