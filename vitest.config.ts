import { fileURLToPath } from 'node:url';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

// The limits only end a test that hangs. No test measures speed.
const patient = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 45_000, interval: 200 } } };

export default defineConfig({
  plugins: [svelte({ configFile: false })],
  resolve: { alias: { $contract: fileURLToPath(new URL('src-main/contract', import.meta.url)) } },
  test: {
    projects: [
      { extends: true, test: { ...patient, name: 'unit', include: ['test/unit/**/*.test.ts'] } },
      { extends: true, test: { ...patient, name: 'local', include: ['test/local/**/*.test.ts'] } },
      { extends: true, test: { ...patient, name: 'ssh', include: ['test/ssh/**/*.test.ts'] } },
      { extends: true, test: { ...patient, name: 'pool', include: ['test/pool/**/*.test.ts'] } },
      {
        extends: true,
        test: { ...patient, name: 'cluster', include: ['test/cluster/**/*.test.ts'], globalSetup: 'test/lab/slurm.ts' },
      },
      {
        extends: true,
        test: { ...patient, name: 'oar', include: ['test/oar/**/*.test.ts'], globalSetup: 'test/lab/oar.ts' },
      },
    ],
    // Tests compare CPU curves with a known load, and share one lab.
    fileParallelism: false,
  },
});
