import { oneLine, withoutEscapes } from '../../contract/plain-text';
import type { Problem } from '../../contract/problem';

export type Cell = string | number | null;

export function print(text: string): void {
  process.stdout.write(`${withoutEscapes(text)}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves the C1 controls as they are, and some terminals obey them.
  const json = JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f]/g,
    (char) => `\\u00${char.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${json}\n`);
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
