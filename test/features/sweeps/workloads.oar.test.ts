import { openOar } from '../../support/oar-profile';
import { workloadSuite } from '../../support/workload-suite';

workloadSuite(openOar);
