import { cellOf, type Format, type Row } from './format';

const PAIR =
  /(?<=^|[\s,;|[({])([A-Za-z_][\w./@-]{0,79})(?:=| = )("[^"]*"|'[^']*'|(?:[^\s,;|\])}=]|,(?=\d))+)(?![^\s,;|\])}])/g;

/** A number with a percent sign, in seconds, at the end of a sentence, or as PyTorch prints it. */
const DRESSED_NUMBER = /^(?:(?:tensor|np\.\w+)\()?([+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?)[%s]?\.?$/;

/** `loss=0.31 step=40`, anywhere in a line. */
export const keyValueFormat: Format = {
  kind: 'series',
  keys: [],
  read: (text) =>
    text.split('\n').flatMap((line): Row[] => {
      const pairs = line.includes('=') ? [...line.matchAll(PAIR)] : [];
      const row = new Map(
        pairs.map(([, name = '', value = '']) => [
          name,
          /^(["']).*\1$/.test(value) ? value.slice(1, -1) : cellOf(value.replace(DRESSED_NUMBER, '$1')),
        ]),
      );
      return row.size > 0 ? [row] : [];
    }),
};
