import { abridged, commandFailure, type Command, type Shell } from '../../platform/connection/shell';
import { failure } from '../../contract/common';

export type JsonObject = Record<string, unknown>;

/** A site can make another output format the default. Dates in text follow the caller's time zone. */
const PREAMBLE = 'export OAR_OARSTAT_OUTPUT_FORMAT=2 TZ=UTC';

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string | null =>
  typeof value === 'number' ? String(value) : typeof value === 'string' && value !== '' ? value : null;
/** MySQL gives numbers as text. */
export const numberOf = (value: unknown): number | null => (/^-?\d+$/.test(textOf(value) ?? '') ? Number(value) : null);

/** Runs OAR commands. A complaint with no output counts as failure whatever the exit status, since a lost poll must not look like an empty queue. */
export async function runOar(shell: Shell, command: Command): Promise<string> {
  const outcome = await shell.run({ ...command, script: `${PREAMBLE}\n${command.script}` });
  const complained = outcome.stdout.length === 0 && /error|failed|cannot|can't/i.test(outcome.stderr);
  if (outcome.exitCode === 0 && !complained) return outcome.stdout.toString();
  throw commandFailure(command, outcome);
}

const PARTING = '\x1e';

/** Runs each line, and gives the JSON that it printed. OAR 2 prints nothing where nothing matches, which gives `{}`. */
export async function runForJson(shell: Shell, label: string, lines: string[]): Promise<(JsonObject | unknown[])[]> {
  const script = lines.map((line) => `${line} || exit`).join(`\nprintf '\\036'\n`);
  const outputs = lines.length > 0 ? (await runOar(shell, { label, script, timeoutSeconds: 300 })).split(PARTING) : [];
  return outputs.map((output) => {
    try {
      const value: unknown = JSON.parse(output.trim() || '{}');
      if (isObject(value) || Array.isArray(value)) return value;
    } catch {
      // Reported below, with the reply.
    }
    throw failure(
      `${label} failed: the reply is not the JSON that was asked for: ${abridged(output.trim().split('\n')[0] ?? '', 200)}`,
      {
        command: script,
        output: abridged(output),
      },
    );
  });
}

export const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** A condition on a column of whole numbers. Runs of them are named by their ends, so that it stays short. */
export function sqlAmong(column: string, numbers: number[]): string {
  const ranges = rangesOf(numbers);
  const singles = ranges.flatMap(([first, last]) => (first === last ? first : []));
  const spans = ranges.flatMap(([first, last]) => (first < last ? `${column} BETWEEN ${first} AND ${last}` : []));
  return [...(singles.length > 0 ? [`${column} IN (${singles.join()})`] : []), ...spans].join(' OR ');
}

export function rangesOf(numbers: number[]): [first: number, last: number][] {
  const ranges: [number, number][] = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges;
}
