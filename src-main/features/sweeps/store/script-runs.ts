// The runs of a batch script have no wrapper, so Jobdeck writes their records from what the scheduler says.
import { runForText, type Shell } from '../../../platform/connection/shell';
import { isWaiting, type Job } from '../../../contract/jobs';
import type { Run } from '../../../contract/sweeps';
import type { Batch } from '../plan/batches';
import type { RunRecord } from '../../../schedulers/runner/run-records';
import { samplerFiles } from '../../../schedulers/runner/sampler-files';
import {
  archiveScript,
  recorderFile,
  recordNewsScript,
  statusLine,
  type News,
} from '../../../schedulers/runner/script-files';
import type { ScriptDialect, ScriptJob } from '../../../schedulers/batch-scripts';
import type { BatchDialect } from '../../../schedulers/dialect';
import { runAt, type SweepRecord } from './sweep-record';

/** The files of one submission of a script, by name. */
export function scriptFiles(
  sweep: SweepRecord,
  { options, runs: indices }: Batch,
  job: ScriptJob,
  { folder, token }: { folder: string; token: string },
  dialect: BatchDialect & { scripts: ScriptDialect },
): Record<string, string> {
  const { script, batch, telemetry } = sweep.definition;
  const runs = indices.map((index) => runAt(sweep, index));
  const copy = `script/${batch?.fileName ?? 'job.sh'}`;
  const own = dialect.scripts.files({
    ...{ token, folder, script, job, options },
    path: job.path ?? `${folder}/${copy}`,
    args: batch?.args ?? [],
    tasks: job.tasks && runs.map(({ parameters }) => ({ id: parameters.task ?? '', line: parameters.arguments })),
    recorder: telemetry.enabled ? `${folder}/record.sh` : null,
  });
  const tasks = runs.map(({ index, parameters }) => ({ index, task: parameters.task ?? '' }));
  const revision = runs[0]?.revision ?? '';
  return {
    runs: `${indices.join('\n')}\n`,
    ...(job.path === null && { [copy]: script }),
    ...(telemetry.enabled && {
      ...samplerFiles({ onNode: dialect.sampling.onNode }),
      'record.sh': recorderFile(sweep.directory, folder, tasks, telemetry.intervalSeconds),
    }),
    ...own,
    intent: (revision ? `${archiveScript(sweep.directory, revision, indices)}\n` : '') + (own.intent ?? ''),
  };
}

function newsOf(run: Run, job: Job, { latest }: RunRecord, known: ScriptJob, scripts: ScriptDialect): News | null {
  if (job.startedAt === null || isWaiting(job)) return null;
  const isNew =
    latest === null || (latest.jobId === job.id ? latest.restarts < job.restarts : latest.startedAt < job.startedAt);
  const hasExited =
    job.endedAt !== null && job.exitCode !== null && (job.state === 'completed' || job.state === 'failed');
  const lines = [
    ...(isNew ? [statusLine('start', job, run.revision)] : []),
    ...(hasExited && (isNew || !latest.end) ? [statusLine('end', job, run.revision)] : []),
    ...(!hasExited && job.ended && job.endedAt !== null && (isNew || !latest.seenAt)
      ? [statusLine('seen', job, run.revision)]
      : []),
  ];
  const mustKeep = job.ended && (isNew || !run.ended) && known.logOwner === 'task';
  if (lines.length === 0 && !mustKeep) return null;
  return {
    index: run.index,
    lines,
    ...(isNew && { start: { logs: scripts.logPaths(job, known), workdir: known.workdir } }),
    ...(mustKeep && { keepLogsAt: job.endedAt ?? Number.MAX_SAFE_INTEGER / 2 }),
  };
}

/** Records the starts and ends that are new, and gives their lines as a reading of the records would. */
export async function recordScriptJobs(
  shell: Shell,
  sweep: SweepRecord,
  seen: { run: Run; job: Job; record: RunRecord }[],
  scripts: ScriptDialect,
): Promise<string> {
  const known = new Map(
    sweep.arrays.flatMap(({ runs, script }) => (script ? runs.map((index) => [index, script] as const) : [])),
  );
  const news = seen.flatMap(({ run, job, record }) => {
    const script = known.get(run.index);
    return (script && newsOf(run, job, record, script, scripts)) ?? [];
  });
  if (news.length > 0)
    await runForText(shell, {
      label: 'Recording the runs',
      script: recordNewsScript(sweep.directory, news),
      timeoutSeconds: 600,
    });
  return news.flatMap(({ index, lines }) => lines.map((line) => `${index}/status.tsv:${line}\n`)).join('');
}
