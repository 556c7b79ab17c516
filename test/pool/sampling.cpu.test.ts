import { samplingSuite } from '../support/sampling-suite';
import { openPool } from './harness';

samplingSuite(openPool);
