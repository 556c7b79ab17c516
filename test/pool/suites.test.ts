import { repairSuite } from '../support/repair-suite';
import { schedulerSuite } from '../support/scheduler-suite';
import { openPool } from './harness';

schedulerSuite(openPool);
repairSuite(openPool);
