import { DISTRIBUTIONS, joinWords, splitWords, type Problem, type ResourceName } from '$contract/common';
import type { ParameterDraft, SettingDraft, SweepDraft } from '$contract/preferences';
import type { Parameter, SweepDefinition } from '$contract/sweeps';

export function newDraft(): SweepDraft {
  return {
    name: 'hello',
    script: 'echo "Hello from $(hostname)"\n',
    syntax: 'shell',
    parameters: [],
    table: '',
    exclude: [],
    constants: [],
    resources: {},
    files: [],
    workdir: '',
    setup: '',
    env: [],
    root: '',
    after: '',
    until: 'completed',
    repeats: '',
    maxConcurrent: '',
    stopOnFailure: false,
    telemetry: true,
    intervalSeconds: '',
    onPreempt: { isOn: false, signal: 'USR1', requeue: true, maxAttempts: '', warnSeconds: '' },
    results: { format: 'auto' },
    secrets: '',
    objective: { goal: '', value: '', over: '' },
    search: { method: '', runs: '20', parallel: '', seed: '' },
    earlyStop: { method: '', step: '', after: '' },
    each: '',
    retry: { on: [], max: '', memory: '2x', time: '2x' },
    pack: { runs: '', parallel: '' },
    container: { image: '', binds: '' },
    clusters: [],
  };
}

export function newParameter(name = ''): ParameterDraft {
  return { name, kind: 'list', values: '', from: '', to: '', step: '', raw: false, skip: [], pair: '' };
}

const IN_BRACKETS = String.raw`\[(?:[^[\]]|\[[^[\]]*\])*\]`;
const WHOLE_LIST = new RegExp(String.raw`^\s*\[((?:"[^"]*"|[^[\]"]|${IN_BRACKETS})*)\]\s*$`);
const VALUE = new RegExp(String.raw`\s*"((?:[^"]|"")*)"\s*(?=,|$)|(?:${IN_BRACKETS}|[^,])+`, 'g');

/**
 * Values are separated by commas, and may be in brackets, as a Python or YAML list. Inner brackets keep their
 * commas. So do double quotes, which also keep outer spaces or emptiness; `""` in them is a quote.
 */
export function splitValues(text: string): string[] {
  const list = WHOLE_LIST.exec(text)?.[1];
  return [...(list ?? text).matchAll(VALUE)].flatMap(([whole, quoted]) => {
    if (quoted !== undefined) return quoted.replaceAll('""', '"');
    return (list === undefined ? whole.trim() : whole.trim().replace(/^'(.+)'$/, '$1')) || [];
  });
}

const quoted = (value: string): string =>
  /^$|^\s|\s$|[,;"\t\n[\]]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
export const joinValues = (values: string[] = []): string => values.map(quoted).join(', ');

export const isDrawn = (kind: ParameterDraft['kind']): boolean => DISTRIBUTIONS.some((one) => one === kind);

function parameterOf({ kind, values, from, to, step, raw, skip }: ParameterDraft): Parameter {
  const marks = { skip: skip.length > 0 ? skip : undefined, raw: raw || undefined };
  if (kind === 'list') return { values: splitValues(values), ...marks };
  const range = { from: from.trim(), to: to.trim() };
  if (isDrawn(kind)) return { [kind]: [range.from, range.to] };
  return kind === 'range'
    ? { ...range, step: step.trim() || undefined, ...marks }
    : { ...range, factor: step.trim() || '2', ...marks };
}

const isBlank = ({ name, values, from, to }: ParameterDraft): boolean => (name + values + from + to).trim() === '';

/** A name that two rows share, which a definition could not even express. */
export function repeatedName(draft: SweepDraft): Problem | null {
  for (const section of ['parameters', 'constants', 'env', 'clusters'] as const) {
    const names = draft[section].map(({ name }) => name.trim()).filter(Boolean);
    const name = names.find((one, index) => names.indexOf(one) !== index);
    const what = section === 'env' ? 'variables' : section;
    if (name) return { kind: 'input', field: `${section}.${name}`, message: `Two ${what} are named ${name}.` };
  }
  return null;
}

/** The fields that are offered and filled in. */
export function resourcesOf(
  fields: Record<string, string>,
  offered: readonly ResourceName[],
): Record<string, string | string[]> {
  const filled = offered.map((key) => [key, fields[key]?.trim() ?? ''] as const).filter(([, text]) => text !== '');
  return Object.fromEntries(
    filled.map(([key, text]) => [key, key === 'gpuModel' || key === 'types' ? splitValues(text) : text]),
  );
}

/** The form as a sweep definition. It is the core that checks it, so that the form and a file get the same answer. */
export function definitionOf(draft: SweepDraft, offered: readonly ResourceName[]): unknown {
  const given = (text: string | undefined): string | undefined => text?.trim() || undefined;
  const parameters = draft.parameters.filter((row) => !isBlank(row));
  const settings = <T>(rows: SettingDraft[], valueOf: (row: SettingDraft) => T) =>
    Object.fromEntries(
      rows.filter(({ name, value }) => given(name + value)).map((row) => [row.name.trim(), valueOf(row)]),
    );
  const paired = parameters.filter(({ kind }) => !isDrawn(kind));
  const pairs = [...new Set(paired.map(({ pair }) => pair))].filter(Boolean);
  const rules = draft.exclude.map((rule) =>
    Object.entries(rule).flatMap(([name, text]) => (given(text) ? [[name, splitValues(text)] as const] : [])),
  );
  const { isOn, signal, requeue, maxAttempts, warnSeconds } = draft.onPreempt;
  const { goal, value, over } = draft.objective;
  const { retry, pack, container } = draft;
  const growth = (cause: string, factor: string) => (retry.on.includes(cause) ? given(factor) : undefined);
  const clusters = draft.clusters.filter(({ name, keys }) => given(name + keys));
  const filled = (fields: { method: string }) =>
    fields.method ? Object.fromEntries(Object.entries(fields).map(([key, text]) => [key, given(text)])) : undefined;
  const definition = {
    name: draft.name,
    script: draft.script,
    syntax: draft.syntax,
    parameters: Object.fromEntries(parameters.map((row) => [row.name.trim(), parameterOf(row)])),
    constants: settings(draft.constants, (row) => ({ value: row.value, raw: row.raw || undefined })),
    table: given(draft.table) && `${draft.table}\n`,
    zip: pairs
      .map((label) => paired.flatMap(({ name, pair }) => (pair === label ? name.trim() : [])))
      .filter((names) => names.length > 1),
    exclude: rules.filter((rule) => rule.length > 0).map((rule) => Object.fromEntries(rule)),
    repeats: given(draft.repeats),
    resources: resourcesOf(draft.resources, offered),
    setup: given(draft.setup),
    env: settings(draft.env, (row) => row.value),
    files: draft.files,
    workdir: given(draft.workdir),
    root: given(draft.root),
    after: given(draft.after) && {
      ids: splitValues(draft.after),
      until: draft.until,
      each: given(draft.each) && splitValues(draft.each),
    },
    maxConcurrent: given(draft.maxConcurrent),
    stopOnFailure: draft.stopOnFailure,
    telemetry: {
      enabled: draft.telemetry,
      intervalSeconds: draft.telemetry ? given(draft.intervalSeconds) : undefined,
    },
    onPreempt: isOn ? { signal, requeue, maxAttempts: given(maxAttempts), warnSeconds: given(warnSeconds) } : undefined,
    results: draft.results,
    secrets: draft.secrets.split(/[\s,]+/).filter(Boolean),
    objective: goal ? { [goal]: value, over: given(over) && splitValues(over) } : undefined,
    search: filled(draft.search),
    earlyStop: filled(draft.earlyStop),
    retry:
      retry.on.length > 0
        ? {
            on: retry.on,
            max: given(retry.max),
            memory: growth('out-of-memory', retry.memory),
            time: growth('timeout', retry.time),
          }
        : undefined,
    pack: given(pack.runs) && { runs: given(pack.runs), parallel: given(pack.parallel) },
    container: given(container.image) && { image: container.image, binds: splitValues(container.binds) },
    clusters:
      clusters.length > 0 ? Object.fromEntries(clusters.map(({ name, keys }) => [name.trim(), keys])) : undefined,
  };
  const { name, script, resources, root, telemetry, results, objective } = definition;
  const batch = draft.batch && {
    ...draft.batch,
    from: given(draft.batch.from),
    options: splitWords(draft.batch.options),
    args: splitWords(draft.batch.args),
    only: given(draft.batch.only) && splitValues(draft.batch.only),
  };
  // Leaves out what is not given, alike on every host.
  return JSON.parse(
    JSON.stringify(batch ? { name, script, batch, resources, root, telemetry, results, objective } : definition),
  );
}

/** A line for each key. JSON is YAML too. */
const keysAsText = (keys: Record<string, unknown>): string =>
  Object.entries(keys)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join('\n');

/** The form that gives this definition. */
export function draftOf(definition: SweepDefinition): SweepDraft {
  const { name, script, syntax, files, stopOnFailure, results, table, zip, telemetry, after, onPreempt, batch } =
    definition;
  const { search, earlyStop, retry, pack, container, clusters = {} } = definition;
  const { minimize, maximize, over } = definition.objective ?? {};
  const columns = Object.keys(table[0] ?? {});
  const lines = [columns, ...table.map((row) => columns.map((column) => quoted(row[column] ?? '')))];
  return {
    ...{ name, script, syntax, files, stopOnFailure, results },
    ...(batch && {
      batch: {
        ...batch,
        from: batch.from ?? '',
        options: joinWords(batch.options),
        args: joinWords(batch.args),
        only: joinValues(batch.only),
      },
    }),
    parameters: Object.entries(definition.parameters).map(([own, parameter]) => {
      const { values, step, factor, raw = false, skip = [] } = parameter;
      const drawn = DISTRIBUTIONS.find((kind) => parameter[kind]);
      const [from = '', to = ''] = (drawn && parameter[drawn]) ?? [parameter.from, parameter.to];
      return {
        name: own,
        kind: drawn ?? (values ? 'list' : factor === undefined ? 'range' : 'factor'),
        values: joinValues(values),
        step: factor ?? step ?? '',
        pair: zip.find((group) => group.includes(own))?.join() ?? '',
        ...{ from, to, raw, skip },
      };
    }),
    table: lines.map((cells) => cells.join('\t')).join('\n'),
    exclude: definition.exclude.map((rule) =>
      Object.fromEntries(Object.entries(rule).map(([key, values]) => [key, joinValues(values)])),
    ),
    constants: Object.entries(definition.constants).map(([key, { value, raw = false }]) => ({ name: key, value, raw })),
    env: Object.entries(definition.env).map(([key, value]) => ({ name: key, value, raw: false })),
    resources: Object.fromEntries(
      Object.entries(definition.resources).map(([key, value]) => [
        key,
        Array.isArray(value) ? (key === 'extra' ? value.join(' ') : joinValues(value)) : value,
      ]),
    ),
    secrets: definition.secrets.join(', '),
    objective: {
      goal: minimize === undefined ? (maximize === undefined ? '' : 'maximize') : 'minimize',
      value: minimize ?? maximize ?? '',
      over: joinValues(over),
    },
    search: search
      ? {
          method: search.method,
          runs: String(search.runs),
          parallel: String(search.parallel),
          seed: String(search.seed),
        }
      : newDraft().search,
    earlyStop: earlyStop
      ? { method: earlyStop.method, step: earlyStop.step ?? '', after: String(earlyStop.after) }
      : newDraft().earlyStop,
    each: joinValues(after?.each),
    retry: retry
      ? { on: retry.on, max: String(retry.max), memory: retry.memory ?? '', time: retry.time ?? '' }
      : newDraft().retry,
    pack: { runs: String(pack?.runs ?? ''), parallel: pack && pack.parallel > 1 ? String(pack.parallel) : '' },
    container: { image: container?.image ?? '', binds: joinValues(container?.binds) },
    clusters: Object.entries(clusters).map(([own, keys]) => ({ name: own, keys: keysAsText(keys) })),
    workdir: definition.workdir ?? '',
    setup: definition.setup ?? '',
    root: definition.root ?? '',
    after: joinValues(after?.ids),
    until: after?.until ?? 'completed',
    repeats: definition.repeats > 1 ? String(definition.repeats) : '',
    maxConcurrent: String(definition.maxConcurrent ?? ''),
    telemetry: telemetry.enabled,
    intervalSeconds: telemetry.intervalSeconds === 10 ? '' : String(telemetry.intervalSeconds),
    onPreempt: onPreempt
      ? {
          ...onPreempt,
          isOn: true,
          maxAttempts: String(onPreempt.maxAttempts),
          warnSeconds: String(onPreempt.warnSeconds),
        }
      : newDraft().onPreempt,
  };
}
