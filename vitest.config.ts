import { fileURLToPath } from 'node:url';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';
import { OAR_2_6, OPENSSH_10, SLURM_RELEASES } from './scripts/slurm-releases.js';
import { threadPrograms } from './scripts/thread-programs.js';

// The limits only end a test that hangs. No test measures speed.
const patient = { testTimeout: 240_000, hookTimeout: 240_000, expect: { poll: { timeout: 90_000, interval: 500 } } };

/** A file's name says what it needs: `retrying.local.test.ts`, `recording.oar.cpu.test.ts`. */
function tier(name: string, suffix = name, labEnv?: Record<string, string>, more = {}) {
  const labs = labEnv?.LAB_BLOCK && { globalSetup: `test/lab/${suffix === 'oar' ? 'oar' : 'slurm'}-global-setup.ts` };
  const env = { JOBDECK_PAUSE_SCALE: '0.5', ...labEnv };
  const include = [`test/**/*.${suffix}{,.cpu}.test.ts`];
  // Loading the source anew costs seconds for each file.
  return { extends: true, test: { ...patient, ...labs, isolate: false, ...more, name, env, include } };
}

/** Every command of OAR's starts Perl, so it is asked less often. */
const oarTier = (name: string, labEnv: Record<string, string>) =>
  tier(
    name,
    'oar',
    { ...labEnv, JOBDECK_PAUSE_SCALE: '1' },
    { expect: { poll: { timeout: 120_000, interval: 2000 } } },
  );

export default defineConfig({
  plugins: [svelte({ configFile: false }), threadPrograms],
  resolve: { alias: { $contract: fileURLToPath(new URL('src-main/contract', import.meta.url)) } },
  test: {
    projects: [
      ...['unit', 'local', 'ssh', 'pool'].map((name) => tier(name)),
      tier('ssh-10', 'ssh', { OPENSSH_FOLDER: OPENSSH_10, PATH: `${OPENSSH_10}:${process.env.PATH ?? ''}` }),
      // LAB_BLOCK keeps the folders and ports of the tiers' labs apart.
      oarTier('oar', { LAB_BLOCK: '2' }),
      oarTier('oar-2.6', { LAB_BLOCK: '7', OAR_LAB_ROOT: OAR_2_6.root }),
      tier('cluster', 'cluster', { LAB_BLOCK: '3' }),
      ...SLURM_RELEASES.map(({ tier: name, root }, index) =>
        tier(name, 'cluster', { LAB_BLOCK: String(4 + index), SLURM_LAB_ROOT: root }),
      ),
    ],
  },
});
