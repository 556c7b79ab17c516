/* eslint-disable no-control-regex -- a terminal's codes are the subject here */
import { withoutEscapes } from '$contract/plain-text';

export interface Span {
  text: string;
  /** A theme token, since a terminal's own colours suit only one background. */
  colour: string | null;
  isBold: boolean;
}

/** By a terminal's number for each: black, red, green, yellow, blue, magenta, cyan, white. */
const COLOURS = ['--quiet', '--bad', '--good', '--waiting', '--running', '--odd', '--accent-text', null];
/** More would make the page slow, so the rest at the start loses its colours. */
const MOST_SPANS = 4000;

/** The nearest of the eight to a colour with these shares of red, green and blue. */
function nearest(parts: number[]): string | null {
  const brightest = Math.max(...parts);
  return COLOURS[parts.reduce((number, part, place) => number + (part > brightest * 0.6 ? 2 ** place : 0), 0)] ?? null;
}

function applyCodes(look: Omit<Span, 'text'>, codes: number[]): void {
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0 || code === 39) look.colour = null;
    if (code === 0 || code === 1 || code === 22) look.isBold = code === 1;
    if (/^[39][0-7]$/.test(String(code))) look.colour = COLOURS[code % 10] ?? null;
    if (code !== 38 && code !== 48) continue;
    const parts = codes.splice(0, codes.shift() === 2 ? 3 : 1);
    const [number = 0] = parts;
    const inCube = [36, 6, 1].map((step) => Math.floor((number - 16) / step) % 6);
    if (code === 38)
      look.colour =
        parts.length === 3
          ? nearest(parts)
          : number < 16
            ? (COLOURS[number % 8] ?? null)
            : number < 232
              ? nearest(inCube)
              : '--quiet';
  }
}

/** A log as a terminal would leave it: in colour, and of a line that a progress bar has redrawn with `\r`, only the last version. */
export function displaySpans(raw: string): Span[] {
  const lastVersion = (line: string): string => line.split('\r').findLast((version) => withoutEscapes(version)) ?? '';
  const pieces = (raw.includes('\r') ? raw.split('\n').map(lastVersion).join('\n') : raw).split(/\x1b\[([\d;]*)m/);
  const look: Omit<Span, 'text'> = { colour: null, isBold: false };
  const spans = pieces.flatMap((piece, place) => {
    if (place % 2 === 1) applyCodes(look, piece.split(';').map(Number));
    const text = place % 2 === 0 ? withoutEscapes(piece) : '';
    return text ? { text, ...look } : [];
  });
  const plain = spans
    .slice(0, -MOST_SPANS)
    .map(({ text }) => text)
    .join('');
  return [...(plain ? [{ text: plain, colour: null, isBold: false }] : []), ...spans.slice(-MOST_SPANS)];
}
