import { removeOarLab } from '../lab/oar';
import { stoppingLabs } from '../lab/worker';

export default stoppingLabs('oar', removeOarLab);
