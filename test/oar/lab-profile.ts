import { deleteEverything, OAR_LAB } from '../lab/oar';
import { openProfile, openWatchedProfile } from '../support/lab-profile';

const lab = { ...OAR_LAB, commands: ['oarstat', 'oarnodes', 'oarsub', 'oardel'], clear: deleteEverything };

export const openOar = () => openProfile(lab);
export const openWatchedOar = () => openWatchedProfile(lab);
