import { repairSuite } from '../../support/repair-suite';
import { schedulerSuite } from '../../support/scheduler-suite';
import { openPool } from '../../support/pool-harness';

schedulerSuite(openPool);
repairSuite(openPool);
