import { once } from 'node:events';
import { oneLine, withoutEscapes, type Problem } from '../../contract/common';

export type Cell = string | number | null;

/** A longer list of JSON is for programs, and is printed twice as fast without spaces. */
const ENTRIES_INDENTED = 1000;
const ENTRIES_AT_ONCE = 100;
const BAR_CELLS = 24;
/** Work that ends sooner needs no bar. */
const BAR_AFTER_SECONDS = 1;
let hasBar = false;

export function clearProgress(): void {
  if (hasBar) process.stderr.write('\r\x1b[K');
  hasBar = false;
}

/** On a terminal, draws a bar that whatever is printed next replaces. */
export function showProgress(done: number, total: number, text: string): void {
  if (!process.stderr.isTTY || process.uptime() < BAR_AFTER_SECONDS) return;
  const share = total > 0 ? Math.min(1, done / total) : 1;
  const bar = '█'.repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, '░');
  const line = `${bar} ${String(Math.floor(share * 100)).padStart(3)} %  ${oneLine(withoutEscapes(text))}`;
  process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  hasBar = true;
}

export function print(text: string): void {
  clearProgress();
  process.stdout.write(`${withoutEscapes(text)}\n`);
}

/** JSON leaves the C1 controls as they are, and some terminals obey them. */
const withoutControls = (json: string): string =>
  json.replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);

export const jsonText = (text: string): string => withoutControls(JSON.stringify(text));

export function printJson(value: unknown, indent = 2): void {
  clearProgress();
  if (indent === 0 || !Array.isArray(value) || value.length <= ENTRIES_INDENTED)
    return void process.stdout.write(`${withoutControls(JSON.stringify(value, null, indent))}\n`);
  for (let first = 0; first < value.length; first += ENTRIES_AT_ONCE) {
    const entries = withoutControls(JSON.stringify(value.slice(first, first + ENTRIES_AT_ONCE)).slice(1, -1));
    process.stdout.write(`${first > 0 ? ',' : '['}\n${entries}`);
  }
  process.stdout.write('\n]\n');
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
  clearProgress();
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
