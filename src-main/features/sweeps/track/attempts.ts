import { runForText, type Shell } from '../../../platform/connection/shell';
import type { Run, RunAttempt } from '../../../contract/sweeps';
import { archiveFolder } from '../../../schedulers/runner/layout';
import { parseRecords, readRecordsScript, type RunHistory } from '../../../schedulers/runner/run-records';
import { requireFolderScript } from '../store/sweep-folder';
import { Scope } from '../plan/scope';
import { resourcesOf, type SweepRecord } from '../store/sweep-record';

export async function readHistories(
  shell: Shell,
  { directory }: SweepRecord,
  runs: number[] | 'all',
): Promise<Map<number, RunHistory>> {
  const script = `${requireFolderScript(directory)}\n${readRecordsScript(directory, runs)}`;
  return parseRecords(await runForText(shell, { label: 'Reading the attempts', script }));
}

/** Every start of a run. Those of one job share a folder, which a retry moves aside. */
export async function attemptsOf(shell: Shell, sweep: SweepRecord, run: Run): Promise<RunAttempt[]> {
  const attempts = (await readHistories(shell, sweep, [run.index])).get(run.index)?.attempts ?? [];
  const scope = new Scope(sweep.definition, sweep);
  const filled = (resources: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(
      Object.entries(resources).map(([name, text]) => [name, text.includes('{') ? scope.text(text, name)(run) : text]),
    );
  return attempts.map(({ jobId, startedAt, nodes, commit, end, revision, cause, warnedAt }, index) => {
    const retriedAfter = attempts.findIndex((later, at) => at > index && later.revision !== revision);
    return {
      number: index + 1,
      jobId,
      startedAt,
      endedAt: end?.at ?? null,
      exitCode: end?.exitCode ?? null,
      cause,
      warnedAt,
      nodes,
      commit,
      revision,
      resources: filled(revision === run.revision ? resourcesOf(sweep, run) : run.earlierResources?.[revision]),
      directory: retriedAfter < 0 ? run.directory : archiveFolder(run.directory, retriedAfter),
    };
  });
}
