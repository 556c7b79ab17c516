const END = -1;
/** Above any number that a text can sensibly hold, so that digits sort before letters. */
const LETTERS = 2 ** 52;

/**
 * A rank for each text, equal for equal ones, in the order that people expect: `run9` before `Run10`. It sorts by one
 * letter or number at a time, since comparing 50,000 names with each other takes several times as long.
 */
export function rankTexts(texts: readonly string[]): Uint32Array {
  const order = Uint32Array.from(texts.keys());
  const [read, ranks, tokens] = [
    new Uint32Array(texts.length),
    new Uint32Array(texts.length),
    new Float64Array(texts.length),
  ];
  const tokenAt = (place: number): number => tokens[order[place] ?? 0] ?? END;

  function readToken(index: number): number {
    const text = texts[index] ?? '';
    const start = read[index] ?? 0;
    let at = start;
    let number = 0;
    for (let digit; at < text.length && (digit = text.charCodeAt(at) - 48) >= 0 && digit <= 9; at += 1)
      number = number * 10 + digit;
    read[index] = Math.max(at, start + 1);
    if (at > start || at >= text.length) return at > start ? number : END;
    const code = text.charCodeAt(at);
    return LETTERS + (code >= 65 && code <= 90 ? code + 32 : code);
  }

  // Stretches of `order` whose texts are alike as far as they have been read.
  const ties: [from: number, to: number][] = [[0, texts.length]];
  for (let tie = ties.pop(); tie; tie = ties.pop()) {
    const [from, to] = tie;
    let differs = false;
    for (let place = from; place < to; place += 1) {
      const index = order[place] ?? 0;
      if ((tokens[index] = readToken(index)) !== tokenAt(from)) differs = true;
    }
    if (differs) order.subarray(from, to).sort((a, b) => Math.sign((tokens[a] ?? 0) - (tokens[b] ?? 0)));
    for (let start = from, end = from; start < to; start = end) {
      while (end < to && tokenAt(end) === tokenAt(start)) ranks[order[end++] ?? 0] = start;
      if (end - start > 1 && tokenAt(start) !== END) ties.push([start, end]);
    }
  }
  return ranks;
}
