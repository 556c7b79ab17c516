// Installs and builds whatever is missing or out of date. It can use only Node's own modules.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BUILD_INPUTS = [
  'src-main',
  'src-renderer',
  'assets',
  'scripts/build.js',
  'scripts/notices.js',
  'package.json',
  'package-lock.json',
];

/**
 * Runs a command in the project's folder, and says whether it succeeded.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  return spawnSync(command, args, { cwd: ROOT, stdio: 'inherit', ...options }).status === 0;
}

/** @param {string[]} paths */
function digest(paths) {
  const hash = createHash('sha256');
  /** @param {string} path */
  const add = (path) => {
    if (statSync(join(ROOT, path)).isFile()) hash.update(path).update(readFileSync(join(ROOT, path)));
    else for (const name of readdirSync(join(ROOT, path)).sort()) add(join(path, name));
  };
  paths.forEach(add);
  return hash.digest('hex');
}

/**
 * Does a step unless its stamp shows that it was done for these inputs.
 * @param {string} stampPath
 * @param {string[]} inputs
 * @param {string} doing
 * @param {() => boolean} step
 */
function ensure(stampPath, inputs, doing, step) {
  const [stamp, wanted] = [join(ROOT, stampPath), digest(inputs)];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.error(`${doing}…`);
  if (!step()) {
    console.error(`${doing} failed.`);
    process.exit(1);
  }
  writeFileSync(stamp, wanted);
}

export function ensureInstalled() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Jobdeck needs Node.js 20.19 or newer, and this is ${process.versions.node}.`);
    process.exit(1);
  }
  // No dependency needs its install script, and without them no compiler is needed either.
  const args = ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  ensure('node_modules/.jobdeck-installed', ['package-lock.json'], 'Installing the dependencies', () =>
    run('npm', args, { shell: process.platform === 'win32' }),
  );
}

export function ensureBuilt() {
  ensureInstalled();
  ensure('dist/.built', BUILD_INPUTS, 'Building', () => run(process.execPath, ['scripts/build.js']));
}
