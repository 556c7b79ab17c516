/** The words of a line as a shell parts them: quotes group, and a backslash keeps the next character. Nothing is expanded. */
export function splitWords(line: string): string[] {
  return (line.match(/(?:"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^]|\S)+/g) ?? []).map((word) =>
    word.replace(/"((?:\\[^]|[^"\\])*)"|'([^']*)'|\\([^])/g, (_, double?: string, single?: string, escaped?: string) =>
      double === undefined ? (single ?? escaped ?? '') : double.replace(/\\(["$`\\])/g, '$1'),
    ),
  );
}

/** A word as one would type it, so that the line can be copied. */
export const asTyped = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `"${word.replace(/["$`\\]/g, '\\$&')}"`;

export const joinWords = (words: readonly string[]): string => words.map(asTyped).join(' ');
