// Bundles the CLI, Electron's three parts and the renderer into dist/.
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeNotices } from './notices.js';
import { ensureInstalled, ROOT } from './setup.js';

if (!existsSync(join(ROOT, 'node_modules/vite'))) ensureInstalled();
const { build } = await import('vite');
const { svelte } = await import('@sveltejs/vite-plugin-svelte');
const { threadPrograms } = await import('./thread-programs.js');

const DIST = join(ROOT, 'dist');
/** The oldest Electron that the app is tested on, 25, has these inside. */
const TARGETS = { node: 'node18', browser: 'chrome114' };

const LICENCES = 'licences.json';

/**
 * The detector of encodings is half of all the code, and most commands never call it. So it is a file of its own, which
 * is loaded at the first call.
 * @type {import('vite').Plugin}
 */
const lateDetector = {
  name: 'late-detector',
  enforce: 'pre',
  resolveId: (id, importer) => (id === 'jschardet' && importer ? '\0jschardet' : null),
  load: (id) =>
    id === '\0jschardet'
      ? "export const chardet = { detect: (...args) => module.require('./chardet.cjs').chardet.detect(...args) };"
      : null,
};

/**
 * @param {Record<string, string>} entries
 * @param {boolean} listsLicences
 */
function buildForNode(entries, listsLicences) {
  return build({
    configFile: false,
    root: ROOT,
    logLevel: 'warn',
    plugins: [lateDetector, threadPrograms],
    // ssh2, DuckDB and node-pty look for native parts beside their own files, so they stay packages.
    ssr: { noExternal: true, external: ['ssh2', '@duckdb/node-api', '@lydell/node-pty', 'electron'] },
    build: {
      ssr: true,
      target: TARGETS.node,
      outDir: DIST,
      emptyOutDir: false,
      license: listsLicences && { fileName: LICENCES },
      rolldownOptions: {
        input: Object.fromEntries(
          Object.entries(entries).map(([name, path]) => [name, join(ROOT, 'src-main/hosts', path)]),
        ),
        external: ['bufferutil', 'utf-8-validate'],
        output: {
          format: 'cjs',
          exports: 'named',
          dynamicImportInCjs: false,
          entryFileNames: '[name].cjs',
          chunkFileNames: 'chunk-[name].cjs',
          banner: (chunk) => (chunk.name === 'cli' ? '#!/usr/bin/env node' : ''),
        },
      },
    },
  });
}

rmSync(DIST, { recursive: true, force: true });
await buildForNode(
  {
    cli: 'cli/main.ts',
    'electron-main': 'electron/main.ts',
    'electron-core': 'electron/core-process.ts',
    chardet: '../../node_modules/jschardet/build/index.js',
  },
  true,
);
// A sandboxed preload script cannot load other files, so it shares no chunk.
await buildForNode({ preload: 'electron/preload.ts' }, false);
chmodSync(join(DIST, 'cli.cjs'), 0o755);

await build({
  configFile: false,
  root: join(ROOT, 'src-renderer'),
  base: './',
  logLevel: 'warn',
  cacheDir: join(ROOT, 'node_modules/.vite'),
  plugins: [svelte({ configFile: false })],
  resolve: { alias: { $contract: join(ROOT, 'src-main/contract') } },
  build: {
    target: TARGETS.browser,
    outDir: join(DIST, 'renderer'),
    emptyOutDir: true,
    // Inlined fonts would need a looser CSP.
    assetsInlineLimit: 0,
    // It is read from disk, not over a network.
    chunkSizeWarningLimit: 2000,
    license: { fileName: LICENCES },
    // jsPDF would load these to draw HTML, which it is never asked to.
    rolldownOptions: { external: ['canvg', 'dompurify', 'html2canvas'], checks: { pluginTimings: false } },
  },
});
writeNotices([join(DIST, LICENCES), join(DIST, 'renderer', LICENCES)], join(DIST, 'THIRD-PARTY-NOTICES.txt'));
