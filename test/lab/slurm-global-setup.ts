import { removeLab } from './slurm';
import { stoppingLabs } from './worker';

export default (project) =>
  stoppingLabs('slurm', (folder) => removeLab(folder, project.config.env.SLURM_LAB_ROOT))(project);
