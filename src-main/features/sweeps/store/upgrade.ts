// From format 1 to 2. A stored definition is spelled anew, so that it goes on meaning what it did.
import { languageOf, NAME, splitAtBraces, sweepDefinitionSchema, type SweepDefinition } from '../../../contract/sweeps';
import { BUILT_IN_NAMES, isRecord } from '../../../contract/common';
import { hasCheckouts } from '../plan/definition';
import { parameterNames } from '../plan/expand';

const PLACEHOLDER_OR_BRACE = new RegExp(String.raw`(?<!\$)\{(${NAME})\}|[{}]`, 'g');

function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, change)) as T;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)])) as T;
}

/** Every `{name}` was a placeholder, also in an f-string or between more braces. Python's syntax can say so. */
function withEveryPlaceholder(definition: SweepDefinition): SweepDefinition {
  const names = new Set([...BUILT_IN_NAMES, ...parameterNames(definition), ...Object.keys(definition.constants)]);
  const { script, setup, env, constants, resources, workdir, results } = definition;
  const texts = { script, setup, env, constants, resources, workdir, file: results.file };
  const differing: string[] = [];
  const { file, ...spelled } = mapTexts(texts, (text) => {
    for (const part of splitAtBraces(text, 'shell', languageOf(text)))
      if (typeof part !== 'string' && names.has(part.name) && (part.pairs > 1 || part.within === 'f-string'))
        differing.push(part.name);
    return text.replace(PLACEHOLDER_OR_BRACE, (whole, name?: string) =>
      names.has(name ?? '') ? whole : whole.replace(/[{}]/g, '$&$&'),
    );
  });
  return differing.length > 0
    ? { ...definition, ...spelled, results: { ...results, file }, syntax: 'python' }
    : definition;
}

/** An exclusion took every spelling of its number. */
function withEqualNumbers({ exclude, parameters, table }: SweepDefinition): SweepDefinition['exclude'] {
  const widened = (name: string, given: string[]): string[] => {
    const values = parameters[name]?.values ?? table.map((row) => row[name] ?? '');
    const isEqual = (value: string): boolean => given.some((text) => text.trim() && Number(text) === Number(value));
    return [...new Set([...given, ...values.filter((value) => value.trim() && isEqual(value))])];
  };
  return exclude.map((rule) =>
    Object.fromEntries(Object.entries(rule).map(([name, given]) => [name, widened(name, given)])),
  );
}

/** For a manifest or a local record. What is no valid definition is left for their own schema to report. */
export function withUpgradedDefinition(stored: unknown): unknown {
  const { data: given } = sweepDefinitionSchema.safeParse(isRecord(stored) && stored.definition);
  if (!isRecord(stored) || !given || given.batch) return stored;
  const definition = {
    ...given,
    exclude: withEqualNumbers(given),
    ...(hasCheckouts(given) && { workdir: '{files_dir}' }),
  };
  return { ...stored, definition: given.syntax === 'shell' ? withEveryPlaceholder(definition) : definition };
}
