import { z } from 'zod';
import { quote } from '../../../platform/connection/quote';
import { runForText, type Shell } from '../../../platform/connection/shell';
import { failure, toProblem, validate } from '../../../contract/common';
import { runSchema, sweepDefinitionSchema } from '../../../contract/sweeps';
import { batchSchema } from '../plan/batches';
import type { PreparedRun, SweepPlan } from '../plan/planner';
import { originSchema, type Origin } from '../plan/snapshot-origin';
import { manifestPath, SWEEP_FOLDER_VERSION } from '../../../schedulers/runner/layout';
import { withUpgradedDefinition } from './upgrade';

const manifestSchema = z.object({
  version: z.int(),
  id: z.string().regex(/^[\w-]+$/),
  createdAt: z.number(),
  directory: z.string(),
  filesFolder: z.string(),
  /** What the files in that folder were made from. */
  origin: originSchema.nullable().default(null),
  definition: sweepDefinitionSchema,
  notices: z.array(z.string()),
  /** The one run that is submitted before the sweep is resumed. */
  trial: z.int().nullable(),
  /** For a revision: the runs whose values the sweep no longer has. */
  obsolete: z.array(z.int()).optional(),
  batches: z.array(batchSchema),
  runs: z.array(
    runSchema.pick({ index: true, name: true, parameters: true, repeat: true, overrides: true, retries: true }),
  ),
});

/** What a sweep, or a revision of it, has planned. */
export type Manifest = z.output<typeof manifestSchema>;

export function manifestOf(
  id: string,
  plan: SweepPlan,
  runs: PreparedRun[],
  origin: Origin | null,
  trial: number | null = null,
): Manifest {
  const { createdAt, directory, filesFolder, definition, batches, warnings: notices } = plan;
  return {
    version: SWEEP_FOLDER_VERSION,
    ...{ id, createdAt, directory, filesFolder, origin, definition, notices, trial, batches },
    runs: runs.map(({ index, name, parameters, repeat, overrides, retries }) => ({
      index,
      name,
      parameters,
      repeat,
      overrides,
      retries,
    })),
  };
}

export async function readManifest(shell: Shell, folder: string): Promise<Manifest> {
  const path = manifestPath(folder);
  const complaint = quote(`${folder} is not a sweep's folder: it has no sweep.json that this login can read`);
  const script = `cat ${quote(path)} 2>/dev/null || { echo ${complaint} >&2; exit 1; }`;
  const text = await runForText(shell, { label: 'Reading the sweep', script, bulk: true, timeoutSeconds: 300 });
  const version = Number(/^\{\s*"version":\s*(\d+)/.exec(text)?.[1]);
  if (version > SWEEP_FOLDER_VERSION) {
    throw failure(`${path} was written by a newer Jobdeck (format ${version}).`, { hint: 'Update Jobdeck to use it.' });
  }
  try {
    const stored: unknown = JSON.parse(text);
    return validate(manifestSchema, version === 1 ? withUpgradedDefinition(stored) : stored);
  } catch (error) {
    throw failure(`${path} is damaged: ${toProblem(error).message}`);
  }
}
