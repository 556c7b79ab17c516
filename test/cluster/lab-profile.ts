import { SLURM_COMMANDS } from '../lab/shims';
import { cancelEverything, LAB, onLab } from '../lab/slurm';
import { openProfile, openWatchedProfile } from '../support/lab-profile';

const slurmLab = (host: string) => ({
  sshConfig: LAB.sshConfig,
  host,
  commands: SLURM_COMMANDS,
  clear() {
    cancelEverything();
    onLab('while [ -n "$(squeue --me -h)" ]; do sleep 0.2; done', host);
  },
});

export const openLab = ({ host = LAB.host, options = [] as string[] } = {}) => openProfile(slurmLab(host), options);
export const openWatchedLab = () => openWatchedProfile(slurmLab(LAB.host));
