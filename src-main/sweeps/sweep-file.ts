import { dirname, resolve } from 'node:path';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { inputError, JobdeckError, toProblem } from '../contract/problem';
import { knownKeysAt, sweepDefinitionSchema, type SweepDefinition } from '../contract/sweep-definition';
import { fieldError, validate } from '../contract/validation';
import { readUserFile } from '../storage/user-file';

/** Keys of the sweep file format that this release cannot honour. Passing over them would run something else. */
const UNSUPPORTED_KEYS = ['table', 'files', 'results', 'onPreempt'];

export function parseDefinition(input: unknown): SweepDefinition {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw inputError('A sweep must be a set of keys, such as name and script.');
  }
  const unsupported = UNSUPPORTED_KEYS.find((key) => key in input);
  if (unsupported) throw fieldError(unsupported, 'is not supported by this version of Jobdeck.');
  return validate(sweepDefinitionSchema, input, knownKeysAt);
}

/** Where in the text a field stands, or else the nearest thing that holds it. */
function offsetOf(document: Document, field: string): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of field.split('.')) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const place = pair?.key ?? node;
    if (isNode(place)) offset = place.range?.[0] ?? offset;
  }
  return offset;
}

/** A key with nothing after it counts as not given, as does JSON's null, and a placeholder needs no quotes. */
function forgiveHabits(document: Document): void {
  visit(document, {
    Pair: (_key, { value }, path) => {
      const isBlank = isScalar(value) && value.type === 'PLAIN' && ['', 'null', '~'].includes(String(value.value));
      const [, , section] = path;
      const sectionName = section && 'key' in section && isScalar(section.key) ? section.key.value : null;
      const holdsUserValues = ['parameters', 'constants', 'env', 'exclude'].includes(String(sectionName));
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

export interface SweepFile {
  definition: SweepDefinition;
  /** Adds the file and line to an error that is about one of its fields. */
  locate(error: unknown): unknown;
}

/** Reads a sweep file, YAML or JSON. Every scalar stays text, so that `007` and `no` keep their spelling. */
export async function readSweepFile(path: string): Promise<SweepFile> {
  const lineCounter = new LineCounter();
  const text = await readUserFile(path, 'sweep file');
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${path}, line ${Math.max(1, lineCounter.linePos(offset).line)}`;
  const [syntaxError] = document.errors;
  if (syntaxError) {
    throw inputError(`${at(syntaxError.pos[0])}: ${syntaxError.message}.`, { hint: syntaxHint(text) });
  }
  const locate = (error: unknown): unknown => {
    const problem = toProblem(error);
    if (problem.kind !== 'input' || problem.field === undefined) return error;
    return JobdeckError.from({ ...problem, message: `${at(offsetOf(document, problem.field))}: ${problem.message}` });
  };

  try {
    forgiveHabits(document);
    if (!isMap(document.contents))
      throw inputError(`${at(0)}: a sweep file must be a set of keys, such as name and script.`);
    const { template, ...data } = document.toJS() as Record<string, unknown>;
    if (template !== undefined) {
      if (typeof template !== 'string') throw fieldError('template', 'must be the path of a file.');
      if ('script' in data) throw fieldError('template', 'cannot be given together with script.');
      data.script = await readUserFile(resolve(dirname(path), template), 'template', 'template');
    }
    return { definition: parseDefinition(data), locate };
  } catch (error) {
    throw error instanceof JobdeckError ? locate(error) : inputError(`${path}: ${toProblem(error).message}.`);
  }
}
