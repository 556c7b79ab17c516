import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { decodeText } from '../../../contract/decode-text';

/** OpenSSH's own limit. */
const MAX_INCLUDE_DEPTH = 16;

export type ConfigLine = [keyword: string, ...values: string[]];

export const defaultConfigFile = (): string => join(homedir(), '.ssh', 'config');

export function expandHome(path: string): string {
  return path.replace(/^~(?=[/\\]|$)/, () => homedir());
}

function globPattern(pattern: string): RegExp {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 'i');
}

/** OpenSSH's rule for a list of patterns: one must match, and none that starts with `!`. */
export function matchesPatterns(name: string, patterns: readonly string[]): boolean {
  const matching = patterns.filter((pattern) => globPattern(pattern.replace(/^!/, '')).test(name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

async function expandGlob(pattern: string): Promise<string[]> {
  if (!/[*?]/.test(pattern)) return [pattern];
  const wanted = globPattern(basename(pattern));
  const found: string[] = [];
  for (const folder of await expandGlob(dirname(pattern))) {
    const names = await readdir(folder).catch(() => []);
    found.push(...names.filter((name) => wanted.test(name)).map((name) => join(folder, name)));
  }
  return found.sort();
}

/** The lines of an SSH config with its includes in place, keywords in lower case. An unreadable file has none. */
export async function readConfigLines(file: string, depth = 0): Promise<ConfigLine[]> {
  const text = await readFile(file).then(decodeText, () => '');
  const lines: ConfigLine[] = [];
  for (const [, word = '', rest = ''] of text.matchAll(/^[ \t]*([A-Za-z]\w*)[ \t=]+(.*)$/gm)) {
    const keyword = word.toLowerCase();
    const values = (rest.replace(/(^|\s)#.*/, '').match(/"[^"]*"|\S+/g) ?? []).map((value) =>
      value.replaceAll('"', ''),
    );
    if (keyword !== 'include') lines.push([keyword, ...values]);
    if (keyword !== 'include' || depth >= MAX_INCLUDE_DEPTH) continue;
    for (const pattern of values) {
      for (const included of await expandGlob(resolve(homedir(), '.ssh', expandHome(pattern)))) {
        if (included !== file) lines.push(...(await readConfigLines(included, depth + 1)));
      }
    }
  }
  return lines;
}

/** The hosts that a config names outright, for picking one. */
export async function listSshHosts(configFile: string | null): Promise<string[]> {
  const lines = await readConfigLines(configFile ? expandHome(configFile) : defaultConfigFile());
  const names = lines.flatMap(([keyword, ...values]) => (keyword === 'host' ? values : []));
  return [...new Set(names.filter((name) => !/[*?!]/.test(name)))];
}
