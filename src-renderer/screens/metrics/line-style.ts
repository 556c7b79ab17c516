/** They contrast with each other and with both themes' backgrounds. */
const COLOURS = [
  '#3b82f0',
  '#ee8a1f',
  '#2fa463',
  '#d9508f',
  '#a36be0',
  '#17a9b8',
  '#c4a512',
  '#e0504a',
  '#8a6a4f',
  '#7d8798',
];
const DASHES = [[], [6, 3], [2, 2], [9, 3, 2, 3]];

export const colourOf = (index: number): string => COLOURS[index % COLOURS.length] ?? '';
export const dashOf = (index: number): number[] => DASHES[index % DASHES.length] ?? [];
