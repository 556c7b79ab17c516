import { LocalShell } from '../../src-main/platform/connection/local-shell';
import { parseDefinition } from '../../src-main/features/sweeps/plan/definition';
import { allRuns, planSweep } from '../../src-main/features/sweeps/plan/planner';
import { parseEnvironment } from '../../src-main/schedulers/slurm/environment';
import { parseSite, rulesOf } from '../../src-main/schedulers/slurm/site';
import { Slurm } from '../../src-main/schedulers/slurm/slurm';

/** A site in the words of sinfo, scontrol and sacctmgr. */
const SITE = {
  nodes: [
    'c1|main*|2:00:00|(null)|intel|36|128000|',
    'c2|main*|2:00:00|(null)|intel|36|128000|',
    'g1|gpu|infinite|gpu:a100:4|a100|32|256000|',
    'g2|gpu|infinite|gpu:v100:4|v100|32|256000|',
  ].join('\n'),
  partitions: '',
  associations: '',
  defaultAccount: '',
  qos: '',
};

export const slurm = new Slurm(new LocalShell(), 'slurm 22.05.8');

/** Plans a sweep in Slurm's dialect, which needs no cluster. */
export function plan(definition: object, { root = '/scratch', maxArraySize = 1001, site = {}, login = '' } = {}) {
  const config = `MaxArraySize = ${maxArraySize}\nAccountingStorageEnforce = associations,limits`;
  const directory = `${root}/demo-abc123`;
  const planned = planSweep(parseDefinition({ name: 'demo', script: 'true', ...definition }), {
    scheduler: slurm,
    rules: rulesOf(parseSite({ ...SITE, config, ...site }), parseEnvironment(login)),
    location: {
      directory,
      filesFolder: `${directory}/files`,
      createdAt: new Date(2026, 11, 25, 9, 30).getTime() / 1000,
    },
  });
  return { ...planned, runs: () => allRuns(planned) };
}
