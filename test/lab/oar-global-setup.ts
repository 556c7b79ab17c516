import { removeOarLab } from './oar';
import { stoppingLabs } from './worker';

export default stoppingLabs('oar', removeOarLab);
