import { samplingSuite } from '../../support/sampling-suite';
import { openPool } from '../../support/pool-harness';

samplingSuite(openPool);
