import { z } from 'zod';
import { inputError } from '../../../contract/common';
import {
  holdupSchema,
  mayRetry,
  runSchema,
  sweepDefinitionSchema,
  type Holdup,
  type Run,
} from '../../../contract/sweeps';
import { batchSchema, type Batch } from '../plan/batches';
import type { Origin } from '../plan/snapshot-origin';
import { runFolder } from '../../../schedulers/runner/layout';
import { scriptJobSchema } from '../../../schedulers/batch-scripts';
import type { BatchDialect } from '../../../schedulers/dialect';
import type { Entry } from './journal-files';
import type { Manifest } from './manifest';
import { sourceOf, sourceSchema } from './sources';

export const sweepRecordSchema = z.object({
  id: z.string(),
  cluster: z.string(),
  createdAt: z.number(),
  updatedAt: z.number(),
  directory: z.string(),
  filesFolder: z.string(),
  /** As of the latest revision. */
  definition: sweepDefinitionSchema,
  revisions: z.array(z.string()),
  /** By revision. Format 1 had none, and they are then read from the folder. */
  sources: z.record(z.string(), sourceSchema).default({}),
  /** How far its first submission had got, until that has ended in good order. */
  submitting: z.enum(['staging', 'sending']).optional(),
  /** The first entry of the journal that is not taken in yet. */
  nextEntry: z.int(),
  /** How many bytes of the list of changes are taken in. */
  changesRead: z.int().optional(),
  /** What has not been queued. */
  batches: z.array(batchSchema),
  /** The arrays that the scheduler has accepted. `seenAt` is when this computer learnt of each, in milliseconds. */
  arrays: z.array(
    z.object({
      arrayId: z.string(),
      runs: z.array(z.int()),
      jobIds: z.array(z.string().nullable()),
      seenAt: z.number(),
      /** Its number in the journal, and its cluster where the login reaches several. */
      entry: z.int().optional(),
      cluster: z.string().optional(),
      /** When its submit command began and ended, by the cluster's clock. */
      sentAt: z.number().optional(),
      answeredAt: z.number().optional(),
      /** Whether `jobIds` tell its tasks apart, rather than their places in it. */
      hasOwnIds: z.boolean().optional(),
      script: scriptJobSchema.optional(),
      /** Missing in an array of an earlier release, whose runs do not add to the list of changes. */
      runsPerJob: z.int().optional(),
      isPacked: z.boolean().optional(),
      /** How long the journals of the sweeps that it waits for were at its submission. */
      stages: z.record(z.string(), z.int()).optional(),
    }),
  ),
  trial: z.int().nullable(),
  holdup: holdupSchema.nullable(),
  /** For TPE: the mark in its folder, and why it last added no runs. */
  searchMark: z.string().optional(),
  searchPause: z.object({ reason: z.string(), isUsedUp: z.boolean() }).optional(),
  notices: z.array(z.string()),
  runs: z.array(runSchema),
});

/** This computer's copy of a sweep. The truth is in its folder on the cluster. */
export type SweepRecord = z.output<typeof sweepRecordSchema>;

const INTERRUPTED: Holdup = { kind: 'interrupted', reason: 'The submission was interrupted' };
const CHOSEN: Holdup = { kind: 'doubt', reason: 'They were just added' };
const TRIAL: Holdup = { kind: 'trial', reason: 'One run is being tried first' };

/** A scheduler's complaint on one line, without the name of its command. */
export const plainWords = (errors: string): string => errors.replace(/^\w+: (error: )?/gm, '').replaceAll('\n', '; ');

export const isQueued = (run: Run): boolean => !run.ended && run.state !== 'unsent';

export const isRetrying = ({ definition, runs }: SweepRecord): boolean => runs.some((run) => mayRetry(definition, run));

/** Says why runs are unsent, for the sweep and for each of them. Null leaves it to be worked out. */
export function withHoldup(sweep: SweepRecord, given: Holdup | null): SweepRecord {
  const isUnsent = (index: number): boolean => sweep.runs[index]?.state === 'unsent';
  const batches = sweep.batches.filter(({ runs }) => runs.some(isUnsent));
  if (batches.length === 0) return { ...sweep, holdup: null };
  const refusals = new Map(
    batches.flatMap(({ runs, refusal }) => (refusal ? runs.map((index) => [index, refusal]) : [])),
  );
  const refusal = batches.find((batch) => batch.refusal)?.refusal;
  const isOnTrial = sweep.trial !== null && !isUnsent(sweep.trial);
  // Whoever follows such a sweep submits what another process has added, and not lived to submit.
  const { search, retry, pack } = sweep.definition;
  const unexplained =
    (search?.method === 'tpe' || (retry ?? pack)) && sweep.revisions.length > 0 ? CHOSEN : INTERRUPTED;
  const holdup = given ?? (isOnTrial ? TRIAL : refusal ? { kind: 'refused' as const, reason: refusal } : unexplained);
  const explained = (run: Run): Run => {
    const reason = refusals.get(run.index) ?? holdup.reason;
    return run.state === 'unsent' && run.reason !== reason ? { ...run, reason } : run;
  };
  return { ...sweep, holdup, runs: sweep.runs.map(explained) };
}

function without(batches: Batch[], indices: number[]): Batch[] {
  const gone = new Set(indices);
  return batches
    .map((batch) => ({ ...batch, runs: batch.runs.filter((index) => !gone.has(index)) }))
    .filter(({ runs }) => runs.length > 0);
}

/** Its time and memory, which may hold placeholders, and what else a retry has changed. */
export const resourcesOf = (
  {
    definition: {
      resources: { time, memory },
    },
  }: SweepRecord,
  run: Run,
): Record<string, string> => ({
  ...(time && { time }),
  ...(memory && { memory }),
  ...run.overrides,
});

/** Whether some of its jobs are packed. */
export const sharesJobs = ({ arrays }: SweepRecord): boolean => arrays.some(({ isPacked }) => isPacked);

/** By index, the array in which each run was last queued. */
export const latestArrays = ({ arrays }: SweepRecord): Map<number, SweepRecord['arrays'][number]> =>
  new Map(arrays.flatMap((array) => array.runs.flatMap((index, task) => (array.jobIds[task] ? [[index, array]] : []))));

/** The runs that a manifest plans start afresh, as unsent. */
export function withManifest(sweep: SweepRecord, manifest: Manifest, revision: string): SweepRecord {
  const runs = [...sweep.runs];
  for (const planned of manifest.runs) {
    const before = runs[planned.index];
    const earlierResources = before?.attempts
      ? { ...before.earlierResources, [before.revision]: resourcesOf(sweep, before) }
      : null;
    runs[planned.index] = {
      ...planned,
      ...(earlierResources && { earlierResources }),
      state: 'unsent',
      ended: false,
      reason: null,
      jobId: null,
      attempts: before?.attempts ?? 0,
      exitCode: null,
      nodes: [],
      startedAt: null,
      endedAt: null,
      directory: runFolder(sweep.directory, planned.index),
      peakMemoryBytes: null,
      revision,
    };
  }
  const obsolete = new Set(manifest.obsolete);
  for (const run of runs) {
    const { isObsolete = false, ...rest } = run;
    if (isObsolete !== obsolete.has(run.index)) runs[run.index] = isObsolete ? rest : { ...rest, isObsolete: true };
  }
  const { definition, filesFolder, origin, notices } = manifest;
  const sources = { ...sweep.sources, [revision]: sourceOf(definition, filesFolder, origin) };
  const batches = [
    ...without(
      sweep.batches,
      manifest.runs.map(({ index }) => index),
    ),
    ...manifest.batches,
  ];
  const revisions = revision ? [...sweep.revisions, revision] : [];
  return withHoldup(
    { ...sweep, searchPause: undefined, definition, filesFolder, notices, revisions, sources, batches, runs },
    null,
  );
}

export function newRecord(cluster: string, manifest: Manifest, directory = manifest.directory): SweepRecord {
  const { id, createdAt, filesFolder, definition, trial } = manifest;
  const empty = {
    revisions: [],
    sources: {},
    nextEntry: 0,
    batches: [],
    arrays: [],
    holdup: null,
    notices: [],
    runs: [],
  };
  return withManifest(
    { id, cluster, createdAt, updatedAt: createdAt, directory, filesFolder, definition, trial, ...empty },
    manifest,
    '',
  );
}

/** A batch script's array cannot be submitted in parts, so for it a full queue is a refusal like any other. */
export const waitsForQueueSlots = ({ definition }: SweepRecord, remarks: string, dialect: BatchDialect): boolean =>
  !definition.batch && dialect.isQueueLimit(remarks);

/** Notes that the scheduler will not take the batch of this run as it is. */
export function withRefusal(sweep: SweepRecord, run: number, refusal: string): SweepRecord {
  const batches = sweep.batches.map((batch) => (batch.runs.includes(run) ? { ...batch, refusal } : batch));
  const othersWait = sweep.holdup?.kind === 'room' && batches.some((batch) => !batch.refusal);
  return withHoldup({ ...sweep, batches }, othersWait ? sweep.holdup : null);
}

/** Takes in a submission that has its answer. */
export function withSubmission(given: SweepRecord, entry: Entry, dialect: BatchDialect): SweepRecord {
  const { arrayId, jobIds, confirmed, remarks: errors } = entry;
  const sweep = { ...given, trial: entry.runs.some((index) => index !== given.trial) ? null : given.trial };
  const lasting = sweep.holdup?.kind === 'room' ? sweep.holdup : null;
  if (entry.abandoned) return withHoldup(sweep, lasting);
  if (arrayId === null && waitsForQueueSlots(sweep, errors, dialect)) {
    return withHoldup(sweep, {
      kind: 'room',
      reason: `The queue takes no more of your jobs for now (${plainWords(errors)})`,
    });
  }
  if (arrayId === null)
    return withRefusal(sweep, entry.runs[0] ?? -1, plainWords(errors) || 'The scheduler refused without a word');
  const runs = [...sweep.runs];
  entry.runs.forEach((index, task) => {
    const run = runs[index];
    const jobId = jobIds[task];
    if (run && jobId) runs[index] = { ...run, jobId, state: 'pending', ended: false, reason: null };
  });
  const { script } = sweep.batches.find((batch) => batch.runs.includes(entry.runs[0] ?? -1)) ?? {};
  const queued = entry.runs.filter((_, task) => jobIds[task]);
  const arrays = [
    ...sweep.arrays,
    {
      arrayId,
      runs: entry.runs,
      jobIds,
      seenAt: Date.now(),
      entry: entry.number,
      cluster: entry.cluster,
      sentAt: entry.sentAt,
      answeredAt: entry.answeredAt,
      hasOwnIds: entry.hasOwnIds,
      runsPerJob: entry.runsPerJob,
      isPacked: entry.isPacked,
      stages: entry.stages,
      script,
    },
  ];
  const lookedUp = `${confirmed} of ${entry.jobCount} confirmed by the scheduler's reply. A lookup found ${new Set(jobIds.filter(Boolean)).size} in the queue.`;
  const notices = [
    ...new Set([
      ...sweep.notices,
      ...(errors ? [errors] : []),
      ...(confirmed > 0 && confirmed < entry.jobCount ? [lookedUp] : []),
    ]),
  ];
  const batches = without(sweep.batches, queued);
  const isRestRefused = batches.every(({ refusal }) => refusal);
  return withHoldup({ ...sweep, runs, arrays, notices, batches }, isRestRefused ? null : lasting);
}

export const latestOrigin = ({ sources, revisions }: SweepRecord): Origin | null =>
  sources[revisions.at(-1) ?? '']?.origin ?? null;

export function runAt({ id, runs }: SweepRecord, index: number): Run {
  const run = runs[index];
  if (!run) throw inputError(`The sweep ${id} has no run ${index}.`);
  return run;
}
