import { repairSuite } from '../support/repair-suite';
import { schedulerSuite } from '../support/scheduler-suite';
import { openOar } from './lab-profile';

schedulerSuite(openOar);
repairSuite(openOar);
