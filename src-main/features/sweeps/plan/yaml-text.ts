// YAML as people write it. Every scalar stays text, so that `007` and `no` keep their spelling.
import {
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  parseDocument,
  Parser,
  visit,
  type Document,
} from 'yaml';
import { inputError } from '../../../contract/common';

const MOST_DEPTH = 100;
const MOST_EXPANDED_CHARACTERS = 50e6;

/** A key with nothing after it counts as not given, as does JSON's null, and a placeholder needs no quotes. */
function forgiveHabits(document: Document): void {
  visit(document, {
    Pair: (_key, { value }, path) => {
      const isBlank = isScalar(value) && value.type === 'PLAIN' && ['', 'null', '~'].includes(String(value.value));
      const [, , section] = path;
      const sectionName = section && 'key' in section && isScalar(section.key) ? section.key.value : null;
      const holdsUserValues = ['parameters', 'constants', 'env', 'exclude', 'table'].includes(String(sectionName));
      if (isBlank && !holdsUserValues) return visit.REMOVE;
      return undefined;
    },
    // YAML reads a bare {name} as a map, where people mean a placeholder.
    Map: (_key, map) => {
      const [only, ...others] = map.items;
      const isPlaceholder = map.flow && others.length === 0 && only?.value === null && isScalar(only.key);
      return isPlaceholder ? document.createNode(`{${String(only.key)}}`) : undefined;
    },
  });
}

/** The usual causes of a syntax error, which the parser's own words do not name. */
function syntaxHint(text: string): string | undefined {
  const lineOf = (pattern: RegExp): number => text.split('\n').findIndex((line) => pattern.test(line)) + 1;
  const [pasted, fence] = [lineOf(/\u00a0/), lineOf(/^```/)];
  if (pasted > 0) return `Line ${pasted} has a no-break space, as text from a web page can. Retype it.`;
  if (fence > 0) return `Line ${fence} is a Markdown fence. Remove it.`;
  return lineOf(/^ *\t/) > 0 ? undefined : 'Put quotes around a value that starts with { or holds ": ".';
}

/** Found out first, since all that follows is recursive. */
function isTooDeep(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MOST_DEPTH) return true;
  }
  return false;
}

/** Roughly its length with each alias written out. */
function expandedSize(node: unknown, anchors = new Map<string, number>()): number {
  if (isAlias(node)) return anchors.get(node.source) ?? 0;
  if (isPair(node)) return expandedSize(node.key, anchors) + expandedSize(node.value, anchors);
  if (!isNode(node)) return 0;
  if (node.anchor) anchors.set(node.anchor, Infinity);
  const items: unknown[] = isCollection(node) ? node.items : [];
  const size = items.reduce(
    (sum: number, item) => sum + expandedSize(item, anchors),
    isScalar(node) ? String(node.value).length + 10 : 10,
  );
  if (node.anchor) anchors.set(node.anchor, size);
  return size;
}

/** `at` gives the `name` and the line of an offset. */
export function parseYaml(
  name: string,
  text: string,
): { document: Document; values: () => unknown; at: (offset: number) => string } {
  if (isTooDeep(text)) throw inputError(`${name} is nested more than ${MOST_DEPTH} levels deep.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${name}, line ${Math.max(1, lineCounter.linePos(offset).line)}`;
  const [syntaxError] = document.errors;
  if (syntaxError) throw inputError(`${at(syntaxError.pos[0])}: ${syntaxError.message}.`, { hint: syntaxHint(text) });
  if (text.includes('*') && expandedSize(document.contents) > MOST_EXPANDED_CHARACTERS)
    throw inputError(
      `${name} has aliases that come to more than ${MOST_EXPANDED_CHARACTERS / 1e6} MB when written out.`,
    );
  forgiveHabits(document);
  return { document, values: (): unknown => document.toJS({ maxAliasCount: -1 }), at };
}
