import type { Action } from '../../ui/actions';

/** Those that hold every word, in their order, but a name that is or starts with the text goes first. */
export function matching(actions: Action[], text: string): Action[] {
  const words = text.split(/\s+/);
  const rank = ({ label }: Action): number =>
    Number(label.toLowerCase() === text) + Number(label.toLowerCase().startsWith(text));
  return actions
    .filter(({ label, detail = '' }) => words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)))
    .sort((a, b) => rank(b) - rank(a));
}
