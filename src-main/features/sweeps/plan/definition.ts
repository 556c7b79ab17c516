import { setsWorkdir } from '../../../schedulers/registry';
import { knownKeysAt, NAME, resultSpecSchema, sweepDefinitionSchema } from '../../../contract/sweeps';
import type { Resources, ResultSpec, SweepDefinition } from '../../../contract/sweeps';
import { fieldError, inputError, isRecord, JobdeckError, toProblem, validate } from '../../../contract/common';
import { z } from 'zod';
import { parseTable } from './table';
import { parseYaml } from './yaml-text';

const WANTED_NAME = new RegExp(`(?<=\\{)${NAME}(?=[!:}])`, 'g');

/** A results pattern as a regular expression. Python's spelling of a named group works too. */
export function compilePattern(pattern = ''): RegExp {
  const field = 'results.pattern';
  const example = 'Name each value with a group, as in: loss=(?<loss>\\S+)';
  if (pattern === '') throw fieldError(field, 'is required.', example);
  const [, flags = '', source = ''] = /^(?:\(\?([ims]+)\))?([^]*)$/.exec(pattern.replaceAll('(?P<', '(?<')) ?? [];
  try {
    return new RegExp(source, [...new Set(`gm${flags}`)].join(''));
  } catch (error) {
    throw fieldError(field, `is not a regular expression: ${String(error).replace(/^[^]*: /, '')}.`, example);
  }
}

function checked(spec: ResultSpec): ResultSpec {
  if (spec.format === 'regex' || (spec.format === 'auto' && spec.pattern)) compilePattern(spec.pattern);
  return spec;
}

export function parseResultSpec(results: unknown): ResultSpec {
  return checked(validate(z.object({ results: resultSpecSchema }), { results }, knownKeysAt).results);
}

function requireFittingKeys(definition: SweepDefinition): void {
  const { batch, pack, retry, after, onPreempt, stopOnFailure, maxConcurrent = Infinity } = definition;
  const foreign = (['search', 'earlyStop', 'retry', 'pack', 'container'] as const).find((key) => definition[key]);
  if (batch && foreign) throw fieldError(foreign, 'needs a parameter sweep.');
  if (retry && stopOnFailure)
    throw fieldError('retry', 'cannot go with stopOnFailure, which ends the sweep at the first failure.');
  if (pack && onPreempt)
    throw fieldError(
      'pack',
      'cannot go with onPreempt.',
      'A packed job that is cut short loses only the runs under way.',
    );
  if (pack && after?.each) throw fieldError('pack', 'cannot go with "each", since a job waits as a whole.');
  if (pack && pack.parallel > maxConcurrent)
    throw fieldError('pack.parallel', `is more than maxConcurrent, which is ${maxConcurrent}.`);
}

const MERGED_KEYS = ['resources', 'env', 'constants', 'parameters'];

/** With the keys that it has for this cluster. Those that hold named values are replaced name by name. */
export function onCluster({ clusters = {}, ...definition }: SweepDefinition, cluster: string): SweepDefinition {
  const [name, section] = Object.entries(clusters).find(([own]) => own.toLowerCase() === cluster.toLowerCase()) ?? [];
  if (!section) return definition;
  const general: Record<string, unknown> = definition;
  const merged = Object.entries(section).map(([key, value]): [string, unknown] => {
    if (key === 'clusters') throw fieldError(`clusters.${name ?? ''}.clusters`, 'cannot stand within a cluster.');
    const usual = general[key];
    return [key, MERGED_KEYS.includes(key) && isRecord(value) && isRecord(usual) ? { ...usual, ...value } : value];
  });
  try {
    return parseDefinition({ ...definition, ...Object.fromEntries(merged) });
  } catch (error) {
    const problem = toProblem(error);
    throw JobdeckError.from({
      ...problem,
      field: `clusters.${name ?? ''}.${problem.field ?? ''}`,
      message: `For ${name ?? ''}: ${problem.message}`,
    });
  }
}

function requireObjective({ search, earlyStop, objective }: SweepDefinition): void {
  if (objective || !(earlyStop ?? search?.method === 'tpe')) return;
  const hint = 'Name a value that the runs print, as in: objective: { minimize: val_loss }';
  throw fieldError(search?.method === 'tpe' ? 'search' : 'earlyStop', 'needs an objective.', hint);
}

function keysOf(cluster: string, keys: unknown): unknown {
  try {
    return typeof keys === 'string' ? (parseYaml(`For ${cluster}`, keys).values() ?? {}) : keys;
  } catch (error) {
    throw JobdeckError.from({ ...toProblem(error), kind: 'input', field: `clusters.${cluster}` });
  }
}

/** Checks a sweep's definition. Its `table` may still be CSV, and the keys of a cluster YAML. */
export function parseDefinition(input: unknown): SweepDefinition {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw inputError('A sweep must be a set of keys, such as name and script.');
  }
  const { table, ...rest } = input as Record<string, unknown>;
  if (isRecord(rest.clusters))
    rest.clusters = Object.fromEntries(Object.entries(rest.clusters).map(([name, keys]) => [name, keysOf(name, keys)]));
  const rows = typeof table === 'string' ? parseTable(table, JSON.stringify(rest).match(WANTED_NAME) ?? []) : table;
  const { version: _version, ...definition } = validate(sweepDefinitionSchema, { ...rest, table: rows }, knownKeysAt);
  checked(definition.results);
  requireFittingKeys(definition);
  requireObjective(definition);
  for (const name of Object.keys(definition.clusters ?? {})) onCluster(definition, name);
  return definition;
}

export function withOverrides({ resources }: SweepDefinition, overrides: object | undefined): Resources {
  return parseDefinition({ name: '-', script: '-', resources: { ...resources, ...overrides } }).resources;
}

/** Whether each run starts in its own copy of the local files. */
export const hasCheckouts = ({ files, workdir, script }: SweepDefinition): boolean =>
  files.length > 0 && !workdir?.trim() && !setsWorkdir(script);
