import fc from 'fast-check';

export const SEEDED = { seed: 20261225 };

const SHELL_PIECES = [
  ...`'"\`\\$!#&|;<>(){}[]*?~=%, \t\n-_aZ09é😀`,
  '$HOME',
  '$(echo x)',
  '${x}',
  '{v}',
  '\\n',
  "'\\''",
  '$&',
];

/** Text made of everything that means something to a shell. */
export const hostileText = fc
  .array(fc.constantFrom(...SHELL_PIECES), { maxLength: 10 })
  .map((pieces) => pieces.join(''));
