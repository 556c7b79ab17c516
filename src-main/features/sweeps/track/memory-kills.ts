import { quote } from '../../../platform/connection/quote';
import { runForText, type Shell } from '../../../platform/connection/shell';
import type { Run } from '../../../contract/sweeps';
import { logPath, submissionFolder } from '../../../schedulers/runner/layout';
import type { RunRecord } from '../../../schedulers/runner/run-records';
import type { SweepRecord } from '../store/sweep-record';

export const OUT_OF_MEMORY = { state: 'out-of-memory', reason: 'Killed for passing its memory limit' } as const;

/** Whether a signal ended a run, and neither the run nor the scheduler's state says why. */
export function wasKilled({ state, ended }: Run, { latest, cancelledAt }: RunRecord): boolean {
  const endedByItself = latest?.end && !latest.end.stopped && latest.end.exitCode < 128;
  const isUnexplained = ended && ['failed', 'cancelled', 'unknown'].includes(state);
  return isUnexplained && latest !== null && !endedByItself && cancelledAt === null;
}

async function searchLogs(shell: Shell, sweep: SweepRecord, runs: Run[], words: string): Promise<Set<number>> {
  const logs = new Map<number, string>();
  for (const { entry, runs: indices, hasOwnIds, runsPerJob = 1 } of sweep.arrays) {
    if (entry === undefined) continue;
    indices.forEach((index, task) =>
      logs.set(index, `${submissionFolder('.', entry)}/task-${hasOwnIds ? index : Math.floor(task / runsPerJob)}.log`),
    );
  }
  const lines = runs.map(({ index }) => `look ${index} ${logPath(`runs/${index}`, 'stderr')} ${logs.get(index) ?? ''}`);
  const script = `cd ${quote(sweep.directory)} || exit
look() { run=$1; shift; for log; do tail -c 2048 "$log"; done 2>/dev/null | grep -aEq ${quote(words)} && echo "$run"; }
${lines.join('\n')}
:`;
  const output = await runForText(shell, { label: 'Reading why runs were killed', script, timeoutSeconds: 300 });
  return new Set(output.match(/^\d+$/gm)?.map(Number));
}

/**
 * Those of the killed runs that the scheduler's messages say passed their memory. Without cgroups it kills the wrapper
 * too, calls the job failed or cancelled, and gives the cause in the job's log alone. Each run's logs are read once:
 * `sweep` has the runs as they were before.
 */
export async function killedForMemory(shell: Shell, sweep: SweepRecord, killed: Run[], words: string): Promise<Run[]> {
  const earlierState = ({ index, attempts }: Run): Run['state'] | null => {
    const before = sweep.runs[index];
    return before?.ended && !before.isUnconfirmed && before.attempts === attempts ? before.state : null;
  };
  const unread = killed.filter((run) => earlierState(run) === null);
  const found = unread.length > 0 ? await searchLogs(shell, sweep, unread, words) : null;
  return killed.filter((run) => found?.has(run.index) === true || earlierState(run) === OUT_OF_MEMORY.state);
}
