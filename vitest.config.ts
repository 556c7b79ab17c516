import { fileURLToPath } from 'node:url';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';
import { SLURM_RELEASES } from './scripts/slurm-releases.js';

// The limits only end a test that hangs. No test measures speed.
const patient = { testTimeout: 240_000, hookTimeout: 240_000, expect: { poll: { timeout: 90_000, interval: 400 } } };

function tier(name: string, folder = name, labEnv?: Record<string, string>) {
  const labs = labEnv && { globalSetup: `test/${folder}/global-setup.ts` };
  const env = { JOBDECK_PAUSE_SCALE: name === 'unit' ? '1' : '0.4', ...labEnv };
  return { extends: true, test: { ...patient, ...labs, name, env, include: [`test/${folder}/**/*.test.ts`] } };
}

export default defineConfig({
  plugins: [svelte({ configFile: false })],
  resolve: { alias: { $contract: fileURLToPath(new URL('src-main/contract', import.meta.url)) } },
  test: {
    projects: [
      ...['unit', 'local', 'ssh', 'pool'].map((name) => tier(name)),
      // LAB_BLOCK keeps the folders and ports of the tiers' labs apart.
      tier('oar', 'oar', { LAB_BLOCK: '2' }),
      tier('cluster', 'cluster', { LAB_BLOCK: '3' }),
      ...SLURM_RELEASES.map(({ tier: name, root }, place) =>
        tier(name, 'cluster', { LAB_BLOCK: String(4 + place), SLURM_LAB_ROOT: root }),
      ),
    ],
  },
});
