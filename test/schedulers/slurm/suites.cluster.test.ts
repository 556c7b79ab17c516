import { describe } from 'vitest';
import { LAB } from '../../lab/slurm';
import { repairSuite } from '../../support/repair-suite';
import { schedulerSuite } from '../../support/scheduler-suite';
import { openLab } from '../../support/slurm-profile';

describe('under a tcsh login that prints a greeting', () => {
  schedulerSuite(() => openLab({ host: LAB.tcshHost }));
  repairSuite(() => openLab({ host: LAB.tcshHost }));
});
