import { beforeAll } from 'vitest';
import { SLURM_COMMANDS } from '../lab/shims';
import startLab, { cancelEverything, LAB, onLab } from '../lab/slurm';
import { openProfile, openWatchedProfile } from './lab-profile';

// The lab stays up for this worker's next file.
beforeAll(() => void startLab());

const slurmLab = (host: string) => ({
  sshConfig: LAB.sshConfig,
  host,
  commands: SLURM_COMMANDS,
  clear() {
    cancelEverything();
    // A run that was just requeueing itself undoes the first cancel.
    onLab('while [ -n "$(squeue --me -h)" ]; do sleep 0.5; scancel --me --state=PENDING; done', host);
  },
});

export const openLab = ({ host = LAB.host, options = [] as string[] } = {}) => openProfile(slurmLab(host), options);
export const openWatchedLab = () => openWatchedProfile(slurmLab(LAB.host));
