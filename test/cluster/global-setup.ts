import { removeLab } from '../lab/slurm';
import { stoppingLabs } from '../lab/worker';

export default (project) =>
  stoppingLabs('slurm', (folder) => removeLab(folder, project.config.env.SLURM_LAB_ROOT))(project);
