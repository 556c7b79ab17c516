// Gathers the licences of all that is shipped into one file.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './setup.js';

/** @typedef {{ name: string, version: string, identifier?: string, text?: string }} Notice */

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** Those that are shipped as packages, and so are in no bundle. */
function dependencyNotices() {
  return Object.entries(readJson(join(ROOT, 'package-lock.json')).packages).flatMap(
    ([path, { dev, version, license }]) => {
      const folder = join(ROOT, path);
      if (path === '' || dev || !existsSync(folder)) return [];
      const file = readdirSync(folder).find((name) => /^(licen[cs]e|copying)/i.test(name));
      const name = path.replace(/.*node_modules\//, '');
      return { name, version, identifier: license, text: file && readFileSync(join(folder, file), 'utf8') };
    },
  );
}

/**
 * @param {string[]} lists what Vite wrote of each bundle; they are removed
 * @param {string} target
 */
export function writeNotices(lists, target) {
  /** @type {Notice[]} */
  const notices = [...lists.flatMap(readJson), ...dependencyNotices()];
  const sections = notices.map(({ name, version, identifier, text }) =>
    [`${name} ${version}${identifier ? ` (${identifier})` : ''}`, text?.trim()].filter(Boolean).join('\n\n'),
  );
  const opening =
    "Jobdeck contains the following software. The desktop app also contains Electron, whose licence and Chromium's stand beside the program.";
  writeFileSync(target, `${[opening, ...new Set(sections.sort())].join(`\n\n${'-'.repeat(80)}\n`)}\n`);
  for (const list of lists) rmSync(list);
}
