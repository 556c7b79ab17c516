import { runSections, type Shell } from '../platform/connection/shell';
import type { Profile } from '../contract/clusters/profiles';
import { failure } from '../contract/common/problem';
import { Oar, OAR_VERSION_SCRIPT } from './oar/oar';
import { Pool } from './pool/pool';
import type { PoolSettings } from './pool/queue-program';
import type { Scheduler } from './scheduler';
import { Slurm, SLURM_VERSION_SCRIPT } from './slurm/slurm';

/** Where both are installed, the one that answers counts: the other is left over, or only a front for it. */
const OAR_MAY_RULE = `{ ! command -v squeue || { command -v oarstat && ! scontrol ping && oarstat -u "$(id -un)"; }; } >/dev/null 2>&1`;

/** Finds the cluster's scheduler. A pool is never guessed, since it would run work on a login node. */
export async function openScheduler(
  shell: Shell,
  { scheduler: kind, slurmCluster }: Profile,
  pool: PoolSettings,
): Promise<Scheduler> {
  if (kind === 'pool') return new Pool(shell, pool);
  const { path, ...found } = await runSections(shell, 'Looking for the scheduler', {
    slurm: kind === 'oar' ? '' : SLURM_VERSION_SCRIPT,
    oar:
      kind === 'slurm'
        ? ''
        : kind === 'oar'
          ? OAR_VERSION_SCRIPT
          : `if ${OAR_MAY_RULE}; then ${OAR_VERSION_SCRIPT}; fi`,
    path: 'printf %s "$PATH"',
  });
  if (found.oar !== '' && /OAR version/i.test(found.oar)) return new Oar(shell, found.oar);
  if (found.slurm !== '') return new Slurm(shell, found.slurm, slurmCluster);
  const wanted = [
    ...(kind === 'oar' ? [] : ["Slurm's squeue and sbatch"]),
    ...(kind === 'slurm' ? [] : ["OAR's oarstat and oarsub"]),
  ];
  throw failure(
    `No scheduler was found: ${wanted.join(', and ')} are not on the PATH of your login shell, or do not answer.`,
    {
      hint: 'Check that this is the login node, or give the profile a set-up line such as "module load slurm". For plain machines, set the scheduler to none ("pool").',
      command: `${SLURM_VERSION_SCRIPT}\n${OAR_VERSION_SCRIPT}`,
      output: `${found.oar}PATH=${path}`,
    },
  );
}
