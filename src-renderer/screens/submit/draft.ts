import type { ParameterDraft, SweepDraft } from '$contract/preferences';
import type { Parameter } from '$contract/sweep-definition';
import type { ResourceName } from '$contract/sweep-names';

export function newDraft(): SweepDraft {
  return {
    name: 'hello',
    script: 'echo "Hello from $(hostname)"\n',
    parameters: [],
    resources: {},
    workdir: '',
    setup: '',
    repeats: '',
    maxConcurrent: '',
    telemetry: true,
    intervalSeconds: '',
  };
}

export function newParameter(name = ''): ParameterDraft {
  return { name, kind: 'list', values: '', from: '', to: '', step: '', raw: false };
}

/** Values are parted by commas. Double quotes keep a comma, outer spaces or emptiness, and `""` in them is a quote. */
export function splitValues(text: string): string[] {
  return [...text.matchAll(/\s*"((?:[^"]|"")*)"\s*(?=,|$)|[^,]+/g)].flatMap(([whole, quoted]) => {
    if (quoted !== undefined) return quoted.replaceAll('""', '"');
    return whole.trim() || [];
  });
}

function parameterOf({ kind, values, from, to, step, raw }: ParameterDraft): Parameter {
  if (kind === 'list') return { values: splitValues(values), raw };
  const range = { from: from.trim(), to: to.trim() };
  return kind === 'range' ? { ...range, step: step.trim() || undefined } : { ...range, factor: step.trim() || '2' };
}

const isBlank = ({ name, values, from, to }: ParameterDraft): boolean => (name + values + from + to).trim() === '';

/** A name that two parameters share, which a definition could not even express. */
export function repeatedName({ parameters }: SweepDraft): string | undefined {
  const names = parameters.map(({ name }) => name.trim()).filter(Boolean);
  return names.find((name, place) => names.indexOf(name) !== place);
}

/** The form as a sweep definition. It is the core that checks it, so that the form and a file get the same answer. */
export function definitionOf(draft: SweepDraft, offered: readonly ResourceName[]): unknown {
  const given = (text: string | undefined): string | undefined => text?.trim() || undefined;
  const definition = {
    name: draft.name,
    script: draft.script,
    parameters: Object.fromEntries(
      draft.parameters.filter((row) => !isBlank(row)).map((row) => [row.name.trim(), parameterOf(row)]),
    ),
    resources: Object.fromEntries(offered.map((key) => [key, given(draft.resources[key])])),
    workdir: given(draft.workdir),
    setup: given(draft.setup),
    repeats: given(draft.repeats),
    maxConcurrent: given(draft.maxConcurrent),
    telemetry: {
      enabled: draft.telemetry,
      intervalSeconds: draft.telemetry ? given(draft.intervalSeconds) : undefined,
    },
  };
  // Leaves out what is not given, alike on every host.
  return JSON.parse(JSON.stringify(definition));
}

/** The `{words}` of a text, each once. */
export function placeholdersIn(text: string): string[] {
  return [...new Set(text.match(/(?<=(?<!\$)\{)[A-Za-z_]\w*(?=\})/g))];
}
