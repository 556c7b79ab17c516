// What each retry or addition of a sweep ran, so that the results of different code are never taken for one.
import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { z } from 'zod';
import type { LocalFile, SweepDefinition } from '../../../contract/sweeps';
import { listSnapshot } from '../plan/snapshot';
import { codeIn, digestOf, originSchema, type Origin } from '../plan/snapshot-origin';

export const sourceSchema = z.object({
  /** Of the script, all that is filled into it besides parameters, and the local files. */
  digest: z.string(),
  /** Null without local files, and for those of format 1. */
  origin: originSchema.nullable(),
});
export type Source = z.output<typeof sourceSchema>;

export function sourceOf(definition: SweepDefinition, filesFolder: string, origin: Origin | null): Source {
  const { script, setup, env, constants, workdir, files, batch, container } = definition;
  const sorted = (values: object) => Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  const snapshot = files.length > 0 && (origin?.digest ?? filesFolder);
  const parts = [
    script.trim(),
    setup?.trim() ?? '',
    sorted(env),
    sorted(constants),
    workdir ?? '',
    snapshot,
    batch?.args,
    ...(container ? [container] : []),
  ];
  return { digest: createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16), origin };
}

/** Whether these files differ from a snapshot. Of one without a digest, only its time is known. */
export async function haveChanged(files: LocalFile[], origin: Origin | null, sentAt: number): Promise<boolean> {
  const snapshot = await listSnapshot(files);
  if (origin) return (await digestOf(snapshot)) !== origin.digest;
  const times = await Promise.all((await codeIn(snapshot)).map(async ({ source }) => (await stat(source)).mtimeMs));
  return times.some((time) => time > (sentAt + 1) * 1000);
}
