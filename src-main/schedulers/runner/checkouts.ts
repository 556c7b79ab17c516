import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Run } from '../../contract/sweeps';
import checkout from './checkout.sh?raw';

export const CHECKOUT_FUNCTIONS: string = checkout;

/** Removes the unchanged files of runs that were killed before they could. */
export async function tidyCheckouts(shell: Shell, runs: Run[]): Promise<void> {
  const lines = runs.map((run) => `(cd ${quote(run.directory)} && jd_tidy ${run.attempts})`);
  const script = [checkout, ...lines].join('\n');
  await shell.run({ label: 'Removing copies of the local files', script, timeoutSeconds: 3600 });
}
