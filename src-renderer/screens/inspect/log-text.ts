/* eslint-disable no-control-regex -- a terminal's codes are the subject here */
import Anser from 'anser';
import { withoutEscapes } from '$contract/common';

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

/** The nearest of the eight to a colour such as "187, 0, 0". Greys count as black. */
function nearest(rgb: string): string | null {
  const parts = rgb.split(',').map(Number);
  const brightest = Math.max(...parts);
  const number = parts.reduce((sum, part, index) => sum + (part > brightest * 0.6 ? 2 ** index : 0), 0);
  return COLOURS[brightest < 255 && parts.every((part) => part === brightest) ? 0 : number] ?? null;
}

/** A log as a terminal would leave it: in colour, and of a line that a progress bar has redrawn with `\r`, only the last version. */
export function displaySpans(raw: string): Span[] {
  const lastVersion = (line: string): string => line.split('\r').findLast((version) => withoutEscapes(version)) ?? '';
  // Only colour codes reach anser, which drops the colour at any other code, such as the "erase line" of gcc and grep.
  const coloured = (raw.includes('\r') ? raw.split('\n').map(lastVersion).join('\n') : raw)
    .split(/(\x1b\[[\d;]*m)/)
    .map((piece, index) => (index % 2 === 1 ? piece : withoutEscapes(piece)));
  const spans = Anser.ansiToJson(coloured.join(''), { remove_empty: true }).map(({ content, fg, decorations }) => ({
    text: content,
    colour: fg ? nearest(fg) : null,
    isBold: decorations.includes('bold'),
  }));
  const plain = spans
    .slice(0, -MOST_SPANS)
    .map(({ text }) => text)
    .join('');
  return [...(plain ? [{ text: plain, colour: null, isBold: false }] : []), ...spans.slice(-MOST_SPANS)];
}
