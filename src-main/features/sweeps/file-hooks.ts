import type { SweepFolders } from '../files/guard';
import type { Sweeps } from './sweeps';

export const foldersOf = (sweeps: Sweeps, cluster: string): SweepFolders => ({
  list: () => sweeps.sweepsOn(cluster),
  async isAtWork(id) {
    const sweep = await sweeps.get(id);
    // It may have ended since it was last read. If that cannot be told, it has not.
    if (sweep.moving) await sweep.refresh(true).catch(() => undefined);
    return sweep.moving;
  },
});
