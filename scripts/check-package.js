// electron-builder calls this for each app that it has packed.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Arch } from 'electron-builder';

/** The packages with a native part, up to the name of the platform. */
export const NATIVE_PACKAGES = {
  '@duckdb/node-api': '@duckdb/node-bindings-',
  '@lydell/node-pty': '@lydell/node-pty-',
};

/**
 * npm installs only those of the machine that it runs on, and an app without its own would fail at the first chart or terminal.
 * @param {import('electron-builder').AfterPackContext} context
 */
export default function checkPackage({ appOutDir, arch, electronPlatformName, packager }) {
  for (const name of Object.values(NATIVE_PACKAGES)) {
    const [scope = '', prefix = ''] = name.split('/');
    const folder = join(packager.getResourcesDir(appOutDir), 'app.asar.unpacked/node_modules', scope);
    const found = (existsSync(folder) ? readdirSync(folder) : []).filter((one) => one.startsWith(prefix));
    const wanted = `${prefix}${electronPlatformName}-${Arch[arch]}`;
    if (found.join() !== wanted)
      throw new Error(`The app must hold just ${scope}/${wanted}, and holds ${found.join(', ') || 'none'}.`);
  }
}
