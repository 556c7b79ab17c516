// npm run bench [-- NAME...]: runs the benchmarks of test/bench, each beside its baseline, and prints the figures.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBuilt, ensureInstalled, ROOT } from './setup.js';
import { installMissingPackages } from './system-packages.js';
import { canIsolateSshd } from './tools.js';

installMissingPackages();
ensureInstalled();
ensureBuilt();
if (!canIsolateSshd()) {
  console.error('The benchmarks start an sshd of their own, which needs root on Linux.');
  process.exit(1);
}

const { createServer } = await import('vite');
const { threadPrograms } = await import('./thread-programs.js');
const loader = await createServer({
  configFile: false,
  root: ROOT,
  logLevel: 'warn',
  plugins: [threadPrograms],
  server: { middlewareMode: true, watch: null, ws: false },
  optimizeDeps: { noDiscovery: true },
});
const wanted = process.argv.slice(2);
for (const name of readdirSync(join(ROOT, 'test/bench'))) {
  if (wanted.length > 0 && !wanted.includes(name.replace('.ts', ''))) continue;
  console.log(`\n=== ${name} ===`);
  await (await loader.ssrLoadModule(`/test/bench/${name}`)).default();
}
await loader.close();
