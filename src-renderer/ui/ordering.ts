// Sorting without a comparison function, whose calls would take a good part of a second for 50,000 rows. The rank of a
// value is how many others are less than it.

export function rankNumbers(numbers: Float64Array): Uint32Array {
  const sorted = numbers.slice().sort();
  const ranks = new Uint32Array(numbers.length);
  for (let index = 0; index < numbers.length; index += 1) {
    const number = numbers[index] ?? 0;
    let low = 0;
    for (let high = numbers.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((sorted[middle] ?? 0) < number) low = middle + 1;
      else high = middle;
    }
    ranks[index] = low;
  }
  return ranks;
}

/** The indices in the order of their ranks. Those of equal rank keep their own order, either way. */
export function orderOfRanks(ranks: Uint32Array, descending = false): Uint32Array {
  const counts = new Uint32Array(ranks.length);
  const filled = new Uint32Array(ranks.length);
  const order = new Uint32Array(ranks.length);
  for (const rank of descending ? ranks : []) counts[rank] = (counts[rank] ?? 0) + 1;
  for (let index = 0; index < ranks.length; index += 1) {
    const rank = ranks[index] ?? 0;
    order[(descending ? ranks.length - rank - (counts[rank] ?? 0) : rank) + (filled[rank] ?? 0)] = index;
    filled[rank] = (filled[rank] ?? 0) + 1;
  }
  return order;
}

const END = -Infinity;
/** Above any number that a text can sensibly hold, so that digits sort before letters. */
const LETTERS = 2 ** 52;

/** Reads the next letter or whole number of each of these texts, as a number. */
function readTokens(texts: readonly string[], indices: Uint32Array, read: Uint32Array): Float64Array {
  const tokens = new Float64Array(indices.length);
  for (let position = 0; position < indices.length; position += 1) {
    const index = indices[position] ?? 0;
    const text = texts[index] ?? '';
    const start = read[index] ?? 0;
    let at = start;
    let number = 0;
    for (let digit; at < text.length && (digit = text.charCodeAt(at) - 48) >= 0 && digit <= 9; at += 1)
      number = number * 10 + digit;
    const code = start < text.length ? text.charCodeAt(start) : END;
    tokens[position] = at > start ? number : LETTERS + (code >= 65 && code <= 90 ? code + 32 : code);
    read[index] = Math.max(at, start + 1);
  }
  return tokens;
}

/** As people expect: `run9` before `Run10`. It sorts by one letter or number at a time. */
export function rankTexts(texts: readonly string[]): Uint32Array {
  const ranks = new Uint32Array(texts.length);
  // Names often begin alike. A number must be read whole.
  let [shared = ''] = texts;
  for (const text of texts) while (!text.startsWith(shared)) shared = shared.slice(0, -1);
  const read = new Uint32Array(texts.length).fill(shared.replace(/\d+$/, '').length);

  // The indices of texts that are alike as far as they have been read.
  const ties: Uint32Array[] = [ranks.map((_, index) => index)];
  for (let tie = ties.pop(); tie; tie = ties.pop()) {
    const tokens = readTokens(texts, tie, read);
    if (tokens.every((token) => token === tokens[0])) {
      if (tokens.length > 1 && tokens[0] !== END) ties.push(tie);
      continue;
    }
    const within = rankNumbers(tokens);
    const order = orderOfRanks(within);
    const sorted = new Uint32Array(tie.length);
    for (let position = 0, start = 0; position < tie.length; position += 1) {
      const index = (sorted[position] = tie[order[position] ?? 0] ?? 0);
      ranks[index] = (ranks[index] ?? 0) + start;
      if (position + 1 < tie.length && within[order[position + 1] ?? 0] === start) continue;
      if (position > start) ties.push(sorted.subarray(start, position + 1));
      start = position + 1;
    }
  }
  return ranks;
}
