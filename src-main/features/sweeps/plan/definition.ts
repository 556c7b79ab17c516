import { setsWorkdir } from '../../../schedulers/registry';
import { knownKeysAt, NAME, resultSpecSchema, sweepDefinitionSchema } from '../../../contract/sweeps';
import type { Resources, ResultSpec, SweepDefinition } from '../../../contract/sweeps';
import { fieldError, inputError, validate } from '../../../contract/common';
import { z } from 'zod';
import { parseTable } from './table';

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

function requireObjective({ search, earlyStop, objective, batch }: SweepDefinition): void {
  if (batch && (search ?? earlyStop)) throw fieldError(search ? 'search' : 'earlyStop', 'needs a parameter sweep.');
  if (objective || !(earlyStop ?? search?.method === 'tpe')) return;
  const hint = 'Name a value that the runs print, as in: objective: { minimize: val_loss }';
  throw fieldError(search?.method === 'tpe' ? 'search' : 'earlyStop', 'needs an objective.', hint);
}

/** Checks a sweep's definition. Its `table` may still be the text of a CSV file. */
export function parseDefinition(input: unknown): SweepDefinition {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw inputError('A sweep must be a set of keys, such as name and script.');
  }
  const { table, ...rest } = input as Record<string, unknown>;
  const rows = typeof table === 'string' ? parseTable(table, JSON.stringify(rest).match(WANTED_NAME) ?? []) : table;
  const { version: _version, ...definition } = validate(sweepDefinitionSchema, { ...rest, table: rows }, knownKeysAt);
  checked(definition.results);
  requireObjective(definition);
  return definition;
}

export function withOverrides({ resources }: SweepDefinition, overrides: object | undefined): Resources {
  return parseDefinition({ name: '-', script: '-', resources: { ...resources, ...overrides } }).resources;
}

/** Whether each run starts in its own copy of the local files. */
export const hasCheckouts = ({ files, workdir, script }: SweepDefinition): boolean =>
  files.length > 0 && !workdir?.trim() && !setsWorkdir(script);
