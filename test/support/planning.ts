import { LocalShell } from '../../src-main/connection/local-shell';
import { Slurm } from '../../src-main/schedulers/slurm/slurm';
import { planSweep } from '../../src-main/sweeps/planner';
import { parseDefinition } from '../../src-main/sweeps/sweep-file';

const SITE = {
  partitions: [
    { name: 'main', isDefault: true, maxSeconds: 7200, nodes: 2, gpuModels: [] },
    { name: 'gpu', isDefault: false, maxSeconds: null, nodes: 2, gpuModels: ['a100', 'v100'] },
  ],
  accounts: [],
  qos: [],
  gpuModels: ['a100', 'v100'],
  features: ['a100', 'v100', 'intel'],
  maxArraySize: 1001,
};

/** Plans a sweep in Slurm's dialect, which needs no cluster. */
export function plan(definition: object, { root = '/scratch', maxArraySize = SITE.maxArraySize } = {}) {
  const planned = planSweep(parseDefinition({ name: 'demo', script: 'true', ...definition }), {
    scheduler: new Slurm(new LocalShell(), 'slurm 22.05.8'),
    site: { ...SITE, maxArraySize },
    root,
    ticket: { token: 'abc123', createdAt: new Date(2026, 11, 25, 9, 30).getTime() / 1000 },
  });
  return { ...planned, runs: () => Array.from({ length: planned.runCount }, (_, index) => planned.run(index)) };
}
