import { runForText, type Shell } from '../connection/shell';
import type { Run, RunAttempt } from '../contract/sweeps';
import { archiveFolder } from '../runner/layout';
import { parseRecords, readRecordsScript } from '../runner/run-records';
import { requireFolderScript } from './sweep-folder';
import type { SweepRecord } from './sweep-record';

/** Every start of a run. Those of one job share a folder, which a retry moves aside. */
export async function attemptsOf(shell: Shell, sweep: SweepRecord, run: Run): Promise<RunAttempt[]> {
  const script = `${requireFolderScript(sweep.directory)}\n${readRecordsScript(sweep.directory, [run.index])}`;
  const output = await runForText(shell, { label: `Reading the attempts of run ${run.index}`, script });
  const attempts = parseRecords(output).get(run.index)?.attempts ?? [];
  return attempts.map(({ jobId, startedAt, nodes, commit, end, revision }, place) => {
    const retriedAfter = attempts.findIndex((later, at) => at > place && later.revision !== revision);
    return {
      number: place + 1,
      jobId,
      startedAt,
      endedAt: end?.at ?? null,
      exitCode: end?.exitCode ?? null,
      nodes,
      commit,
      directory: retriedAfter < 0 ? run.directory : archiveFolder(run.directory, retriedAfter),
    };
  });
}
