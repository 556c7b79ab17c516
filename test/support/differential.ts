// Sends scripts through the scheduler's own command and through Jobdeck, each from a folder of its own.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { quote } from '../../src-main/platform/connection/quote';

export interface Case {
  title: string;
  script: string;
  /** Words before the script, and after it. */
  options?: string[];
  args?: string[];
  fileName?: string;
  /** Files that are there before; a name that ends with / is a folder. */
  files?: Record<string, string>;
  /** The folder that it is submitted from, within its own. */
  from?: string;
  /** How its runs end, if not as one completed. */
  states?: string[];
}

export const fileOf = ({ fileName = 'job.sh' }: Case) => fileName;

/** Shell that makes a case's folder. */
export function layOut(folder: string, each: Case) {
  const files = Object.entries({ ...each.files, [fileOf(each)]: each.script }).map(([name, text]) =>
    name.endsWith('/') ? `mkdir -p ${quote(name)}` : `printf %s ${quote(text)} >${quote(name)}`,
  );
  return [`mkdir -p ${folder} && cd ${folder}`, ...files, `chmod +x ${quote(fileOf(each))}`].join('\n');
}

/** Every file in a folder by its name, as lines, with `neutral` taking out what must differ between two jobs. */
export function filesIn(folder: string, neutral: (text: string) => string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map(({ parentPath, name }) => {
    const path = join(parentPath, name);
    return [
      neutral(relative(folder, path)),
      neutral(readFileSync(path, 'utf8').replaceAll(folder, 'FOLDER')).split('\n'),
    ];
  });
  return files.sort((a, b) => String(a).localeCompare(String(b)));
}
