import { createHash } from 'node:crypto';
import { isAbsoluteWord, quote } from '../../../platform/connection/quote';
import { slug } from '../../../platform/storage/slug';
import { fieldError } from '../../../contract/common';
import type { SweepDefinition } from '../../../contract/sweeps';
import type { Combination } from './expand';
import { lineWithLauncher } from './packing';
import type { Scope, SweepLocation } from './scope';

/** Gives the start of the command that runs a program in the sweep's container, by the runner's container.sh. */
export function containerCommand(
  { container, script }: SweepDefinition,
  scope: Scope,
  { directory, imageFolder = directory, stages = [] }: SweepLocation,
): ((run: Combination, hasGpus: boolean) => string) | null {
  if (!container) return null;
  const line = lineWithLauncher(script, /\b(srun|oarsh)\b/);
  if (line > 0)
    throw fieldError(
      'container',
      `cannot hold line ${line} of the script, since the scheduler's commands are not in the image.`,
      'Leave "container" out, and start the tasks in the image: srun apptainer exec IMAGE PROGRAM',
    );
  const own = [directory, ...stages.map((stage) => stage.directory)];
  const odd = own.find((folder) => /[,:]/.test(folder));
  if (odd)
    throw fieldError('container', `cannot bind ${odd}, which has a comma or a colon.`, 'Choose another work folder.');
  const [fillImage, fillPath] = [scope.text(container.image, 'container'), scope.path(container.image, 'container')];
  const binds = container.binds.map((bind) => scope.path(bind, 'container.binds'));
  return (run, hasGpus) => {
    const image = fillImage(run);
    const folder = `${imageFolder}/${slug(image, 'image')}-${createHash('sha256').update(image).digest('hex').slice(0, 8)}`;
    const path = isAbsoluteWord(fillPath(run)) ? fillPath(run) : `"$HOME"/${fillPath(run)}`;
    const source = image.includes('://') ? [quote(image), quote(folder)] : [path, "''"];
    const bound = [...own.map(quote), ...binds.map((fill) => fill(run))].join(',');
    return `sh "$JOBDECK_CONTAINER" ${source.join(' ')} ${hasGpus ? 'yes' : "''"} ${bound}`;
  };
}
