// npm run package [-- OPTION...]: builds this system's installers into release/. The options are electron-builder's.
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBuilt, ROOT, run } from './setup.js';

/** The first Electron with the fuse for file:// pages. An older one cannot be given it. */
const FILE_FUSE_SINCE = 29;

/** A Mac builds for both architectures. */
function installNativePartsForMacs() {
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const parts = Object.entries(NATIVE_PACKAGES).flatMap(([owner, prefix]) =>
    ['arm64', 'x64'].map((arch) => ({ name: `${prefix}darwin-${arch}`, version: dependencies[owner] })),
  );
  if (parts.every(({ name }) => existsSync(join(ROOT, 'node_modules', name)))) return;
  run('npm', [
    'install',
    '--no-save',
    '--force',
    '--ignore-scripts',
    ...parts.map(({ name, version }) => `${name}@${version}`),
  ]);
}

/**
 * Settings for packing another runtime than the one in package.json.
 * @param {string} runtime
 */
function configFor(runtime) {
  const electronVersion = readFileSync(join(runtime, 'version'), 'utf8').trim().replace(/^v/, '');
  const isOld = parseInt(electronVersion, 10) < FILE_FUSE_SINCE;
  const config = {
    ...parse(readFileSync(join(ROOT, 'electron-builder.yml'), 'utf8')),
    electronDist: runtime,
    electronVersion,
  };
  if (isOld) delete config.electronFuses.grantFileProtocolExtraPrivileges;
  const path = join(mkdtempSync(join(tmpdir(), 'jobdeck-package-')), 'electron-builder.json');
  writeFileSync(path, JSON.stringify(config));
  return path;
}

ensureBuilt();
const { parse } = await import('yaml');
const { NATIVE_PACKAGES } = await import('./check-package.js');
if (process.platform === 'darwin') installNativePartsForMacs();
const runtime = process.env.ELECTRON_OVERRIDE_DIST_PATH;
const options = ['--publish=never', ...(runtime ? ['--config', configFor(runtime)] : []), ...process.argv.slice(2)];
process.exitCode = run(process.execPath, ['node_modules/electron-builder/cli.js', ...options]) ? 0 : 1;
