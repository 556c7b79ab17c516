import { beforeAll } from 'vitest';
import startOarLab, { deleteEverything, OAR_LAB } from '../lab/oar';
import { OAR_COMMANDS } from '../lab/shims';
import { openProfile, openWatchedProfile } from './lab-profile';

// The lab stays up for this worker's next file.
beforeAll(() => void startOarLab());

const lab = { ...OAR_LAB, commands: OAR_COMMANDS, clear: deleteEverything };

export const openOar = () => openProfile(lab);
export const openWatchedOar = () => openWatchedProfile(lab);
