import { repairSuite } from '../../support/repair-suite';
import { schedulerSuite } from '../../support/scheduler-suite';
import { openOar } from '../../support/oar-profile';

schedulerSuite(openOar);
repairSuite(openOar);
