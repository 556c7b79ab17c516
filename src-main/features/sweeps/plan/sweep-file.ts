import { dirname, isAbsolute, normalize, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { fieldError, inputError, JobdeckError, renameField, toProblem } from '../../../contract/common';
import type { LocalFile, SweepDefinition } from '../../../contract/sweeps';
import { fromFolder, readUserFile } from '../../../platform/storage/user-file';
import { parseDefinition } from './definition';

/** Where in the text a field stands, or else the nearest thing that holds it. */
function offsetOf(document: Document, field: string): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (let rest = field; rest !== '';) {
    // A parameter's name can have dots of its own.
    const keys = isMap(node) ? node.items.map((item) => String(item.key)) : [];
    const [key = rest.split('.')[0] ?? ''] = keys
      .filter((own) => `${rest}.`.startsWith(`${own}.`))
      .sort()
      .reverse();
    rest = rest.slice(key.length + 1);
    const pair = isMap(node) ? node.items[keys.indexOf(key)] : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const target = pair?.key ?? node;
    if (isNode(target)) offset = target.range?.[0] ?? offset;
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

/** In `[0,5, 1,5]`, the spaces show that two values were meant, where YAML sees four. */
function refuseDecimalCommas(document: Document, text: string): void {
  const parameters = document.get('parameters');
  for (const { key, value } of isMap(parameters) ? parameters.items : []) {
    const source = isSeq(value) && value.flow ? text.slice(value.range?.[0], value.range?.[1]) : '';
    const [, decimal] = (/^[^'"]*, /.test(source) && /[[ ](-?\d+,\d+)(?=, |\s*\])/.exec(source)) || [];
    if (decimal)
      throw fieldError(
        `parameters.${String(key)}`,
        `has ${decimal}, which could be a decimal or two values.`,
        `Write ${decimal.replace(',', '.')}, or ${decimal.replace(',', ', ')}.`,
      );
  }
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

/** A path below the sweep file keeps its folders in the snapshot, so that the script finds it under the same name. */
function anchored({ path, as }: LocalFile, folder: string): LocalFile {
  const parts = normalize(path).split(sep).filter(Boolean);
  const isBelow = !isAbsolute(path) && parts[0] !== '..' && parts[0] !== '~';
  const name = as ?? (isBelow ? parts.join('/') : undefined);
  return { path: fromFolder(folder, path), ...(name === undefined ? {} : { as: name }) };
}

/** Reads a sweep file, YAML or JSON. Every scalar stays text, so that `007` and `no` keep their spelling. */
export async function readSweepFile(path: string): Promise<SweepFile> {
  const folder = dirname(path);
  const readBeside = (name: string, field: string) => readUserFile(fromFolder(folder, name), field, field);
  return parseSweepFile(path, await readUserFile(path, 'sweep file'), readBeside);
}

/** `readBeside` reads the template or table that the file names. */
export async function parseSweepFile(
  path: string,
  text: string,
  readBeside: (name: string, field: string) => Promise<string>,
): Promise<SweepFile> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${path}, line ${Math.max(1, lineCounter.linePos(offset).line)}`;
  const [syntaxError] = document.errors;
  if (syntaxError) {
    throw inputError(`${at(syntaxError.pos[0])}: ${syntaxError.message}.`, { hint: syntaxHint(text) });
  }
  const locate = (error: unknown): unknown => {
    const problem = toProblem(error);
    if (problem.kind !== 'input' || problem.field === undefined) return error;
    // The user wrote the keys, but not the numbers of a list's entries.
    const message = /\.\d+(\.|$)/.test(problem.field) ? problem.message : renameField(problem, problem.field);
    return JobdeckError.from({ ...problem, message: `${at(offsetOf(document, problem.field))}: ${message}` });
  };

  try {
    forgiveHabits(document);
    refuseDecimalCommas(document, text);
    if (!isMap(document.contents))
      throw inputError(`${at(0)}: a sweep file must be a set of keys, such as name and script.`);
    const { template, ...data } = document.toJS() as Record<string, unknown>;
    if (template !== undefined) {
      if (typeof template !== 'string') throw fieldError('template', 'must be the path of a file.');
      if ('script' in data) throw fieldError('template', 'cannot be given together with script.');
      data.script = await readBeside(template, 'template');
    }
    if (typeof data.table === 'string' && !data.table.includes('\n'))
      data.table = `${await readBeside(data.table, 'table')}\n`;
    const definition = parseDefinition(data);
    return {
      definition: { ...definition, files: definition.files.map((file) => anchored(file, dirname(path))) },
      locate,
    };
  } catch (error) {
    throw error instanceof JobdeckError ? locate(error) : inputError(`${path}: ${toProblem(error).message}.`);
  }
}

/** The text of a sweep file, without the keys that say nothing. */
export function formatSweepFile(definition: SweepDefinition): string {
  const blank: Record<string, unknown> = parseDefinition({ name: '-', script: '-' });
  const shortened = (entries: Record<string, object>, key: string) =>
    Object.fromEntries(
      Object.entries(entries).map(([name, full]: [string, Partial<Record<string, unknown>>]) => {
        return [name, Object.keys(full).join() === key ? full[key] : full];
      }),
    );
  const short = {
    ...definition,
    parameters: shortened(definition.parameters, 'values'),
    constants: shortened(definition.constants, 'value'),
    telemetry: definition.telemetry.enabled ? definition.telemetry : false,
  };
  const said = Object.entries(short).filter(([key, value]) => !isDeepStrictEqual(value, blank[key]));
  const document = new Document({ version: 1, ...Object.fromEntries(said) });
  visit(document, { Seq: (_key, list) => void (list.flow = list.items.every(isScalar)) });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
