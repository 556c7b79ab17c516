import { dirname, isAbsolute, normalize, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Document, isMap, isNode, isScalar, isSeq, visit } from 'yaml';
import { fieldError, inputError, isRecord, JobdeckError, renameField, toProblem } from '../../../contract/common';
import type { LocalFile, SweepDefinition } from '../../../contract/sweeps';
import { fromFolder, readUserFile } from '../../../platform/storage/user-file';
import { onCluster, parseDefinition } from './definition';
import { parseYaml } from './yaml-text';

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

/** Reads a sweep file, YAML or JSON. */
export async function readSweepFile(path: string): Promise<SweepFile> {
  const folder = dirname(path);
  const readBeside = (name: string, field: string) => readUserFile(fromFolder(folder, name), field, field);
  return parseSweepFile(path, await readUserFile(path, 'sweep file'), readBeside);
}

/** Puts the texts of a template and a table in place of their paths. */
async function readNamedFiles(
  keys: Record<string, unknown>,
  readBeside: (name: string, field: string) => Promise<string>,
): Promise<void> {
  const { template, table } = keys;
  if (template !== undefined) {
    if (typeof template !== 'string') throw fieldError('template', 'must be the path of a file.');
    if ('script' in keys) throw fieldError('template', 'cannot be given together with script.');
    keys.script = await readBeside(template, 'template');
    delete keys.template;
  }
  if (typeof table === 'string' && !table.includes('\n')) keys.table = `${await readBeside(table, 'table')}\n`;
}

/** `readBeside` reads the template or table that the file names. */
export async function parseSweepFile(
  path: string,
  text: string,
  readBeside: (name: string, field: string) => Promise<string>,
): Promise<SweepFile> {
  const { document, values, at } = parseYaml(path, text);
  const locate = (error: unknown): unknown => {
    const problem = toProblem(error);
    if (problem.kind !== 'input' || problem.field === undefined) return error;
    // The user wrote the keys, but not the numbers of a list's entries.
    const message = /\.\d+(\.|$)/.test(problem.field) ? problem.message : renameField(problem, problem.field);
    return JobdeckError.from({ ...problem, message: `${at(offsetOf(document, problem.field))}: ${message}` });
  };

  try {
    refuseDecimalCommas(document, text);
    if (!isMap(document.contents))
      throw inputError(`${at(0)}: a sweep file must be a set of keys, such as name and script.`);
    const data = values() as Record<string, unknown>;
    const sections = Object.values(isRecord(data.clusters) ? data.clusters : {}).filter(isRecord);
    for (const keys of [data, ...sections]) await readNamedFiles(keys, readBeside);
    const definition = parseDefinition(data);
    for (const [name, keys] of Object.entries(definition.clusters ?? {}))
      if (keys.files) keys.files = onCluster(definition, name).files.map((file) => anchored(file, dirname(path)));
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
