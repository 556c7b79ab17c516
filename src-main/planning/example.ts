import { parse } from 'yaml';
import text from '../../assets/examples/estimate-pi.yaml?raw';

/** The sweep behind "Run an example here". */
export function exampleSweep(): unknown {
  return parse(text, { schema: 'failsafe' });
}
