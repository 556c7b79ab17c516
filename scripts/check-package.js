// electron-builder calls this for each app that it has packed.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Arch } from 'electron-builder';

/**
 * npm installs only the DuckDB of the machine that it runs on, and an app without its own would fail at the first chart.
 * @param {import('electron-builder').AfterPackContext} context
 */
export default function checkPackage({ appOutDir, arch, electronPlatformName, packager }) {
  const folder = join(packager.getResourcesDir(appOutDir), 'app.asar.unpacked/node_modules/@duckdb');
  const found = (existsSync(folder) ? readdirSync(folder) : []).filter((name) => name.startsWith('node-bindings-'));
  const wanted = `node-bindings-${electronPlatformName}-${Arch[arch]}`;
  if (found.join() !== wanted)
    throw new Error(`The app must hold just @duckdb/${wanted}, and holds ${found.join(', ') || 'none'}.`);
}
