import { once } from 'node:events';
import { oneLine, withoutEscapes, type Problem } from '../../contract/common';

export type Cell = string | number | null;

export function print(text: string): void {
  process.stdout.write(`${withoutEscapes(text)}\n`);
}

/** JSON leaves the C1 controls as they are, and some terminals obey them. */
const withoutControls = (json: string): string =>
  json.replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);

export function printJson(value: unknown): void {
  process.stdout.write(`${withoutControls(JSON.stringify(value, null, 2))}\n`);
}

/** The same for a value whose runs are too many to hold at once. `next` gives those from a place on, or none at the end. */
export async function printJsonWithRuns(
  { runs, ...rest }: { runs: unknown[] },
  next: (first: number) => Promise<unknown[]>,
): Promise<void> {
  process.stdout.write(`${withoutControls(JSON.stringify(rest, null, 2)).slice(0, -2)},\n  "runs": [`);
  for (let [first, page] = [0, runs]; page.length > 0; page = await next((first += page.length))) {
    const json = withoutControls(JSON.stringify(page).slice(1, -1));
    if (!process.stdout.write(`${first > 0 ? ',' : ''}\n    ${json}`)) await once(process.stdout, 'drain');
  }
  process.stdout.write('\n  ]\n}\n');
}

export function printTable(header: string[], rows: Cell[][]): void {
  const lines = [header, ...rows].map((row) => row.map((cell) => oneLine(String(cell ?? '')) || '-'));
  const widths = header.map((_, column) =>
    lines.reduce((width, line) => Math.max(width, line[column]?.length ?? 0), 0),
  );
  print(
    lines
      .map((line) =>
        line
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
      )
      .join('\n'),
  );
}

export function note(text: string): void {
  process.stderr.write(`${withoutEscapes(text)}\n`);
}

export function warn(texts: readonly string[]): void {
  for (const text of texts) note(`warning: ${text}`);
}

export function printProblem({ message, hint, command, output }: Problem, verbose = false): void {
  note(`jobdeck: ${message}`);
  if (hint) note(`  ${hint}`);
  if (verbose && command) note(`\nCommand:\n${command}`);
  if (verbose && output) note(`\nOutput:\n${output}`);
}

/** At most a few names, for a table cell. */
export function shortList(names: readonly string[]): string {
  return names.length > 3 ? `${names.slice(0, 2).join(',')},+${names.length - 2}` : names.join(',');
}
