// The scripts of packed runs lie a hundred to a file, so that a run has no file of its own until it starts.
import { quote } from '../../platform/connection/quote';
import { groupBy } from '../../contract/common';

export const SCRIPTS_PER_FILE = 100;

const nameOf = (index: number): string => `scripts/${Math.floor(index / SCRIPTS_PER_FILE)}.sh`;

/** By their paths in a revision's folder. Each calls `jd_unpack` for the run `jd_index`. */
export function packedScripts(
  runs: { index: number; script: string; prologue: string }[],
): [path: string, text: string][] {
  return [...groupBy(runs, ({ index }) => nameOf(index))].map(([path, own]) => [
    path,
    `case $jd_index in\n${own.map(({ index, script, prologue }) => `${index}) jd_unpack ${quote(script)} ${quote(prologue)} ;;\n`).join('')}esac\n`,
  ]);
}

/** Prints one of them, or nothing. */
export function printPackedScript(revisionFolder: string, index: number): string {
  const path = quote(`${revisionFolder}/${nameOf(index)}`);
  return `jd_unpack() { printf %s "$1"; }; jd_index=${index}; [ ! -f ${path} ] || . ${path}`;
}
