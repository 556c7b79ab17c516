import { runSections, type Shell } from '../connection/shell';
import type { SchedulerKind } from '../contract/clusters';
import { failure } from '../contract/problem';
import { Pool, type PoolSettings } from './pool/pool';
import type { Scheduler } from './scheduler';
import { Slurm, SLURM_VERSION_SCRIPT } from './slurm/slurm';

/** Finds the cluster's scheduler. A pool is never guessed, since it would run work on a login node. */
export async function openScheduler(shell: Shell, kind: SchedulerKind | null, pool: PoolSettings): Promise<Scheduler> {
  if (kind === 'pool') return new Pool(shell, pool);
  const found = await runSections(shell, 'Looking for the scheduler', {
    slurm: SLURM_VERSION_SCRIPT,
    path: 'printf %s "$PATH"',
  });
  if (found.slurm !== '') return new Slurm(shell, found.slurm);
  throw failure(
    'No scheduler was found: the Slurm commands squeue and sbatch are not on the PATH of your login shell.',
    {
      hint: 'Check that this is the login node, or give the profile a set-up line such as "module load slurm".',
      command: SLURM_VERSION_SCRIPT,
      output: `PATH=${found.path}`,
    },
  );
}
