import { runSections } from '../connection/shell';
import { isActive, type Job } from '../contract/jobs';
import type { Run } from '../contract/sweeps';
import { epochSeconds } from '../contract/units';
import type { JobMonitor } from '../monitor/job-monitor';
import { NO_RECORD, parseRecords, readRecordsScript, type RunRecord } from '../runner/run-records';
import type { Scheduler } from '../schedulers/scheduler';
import { statusOf, type SchedulerView } from './run-state';
import { Sender } from './sender';
import { parseClaims, readClaimsScript, type Claim } from './submissions';
import { requireFolderScript } from './sweep-folder';
import type { SweepRecord } from './sweep-store';

/** Takes in what the claims on the cluster say: which runs are queued as what, and why the others are not. */
export function withClaims(sweep: SweepRecord, claims: Claim[], scheduler: Scheduler): SweepRecord {
  const arrays = claims.flatMap(({ arrayId, runs }) => {
    if (arrayId === null) return [];
    return [sweep.arrays.find((known) => known.arrayId === arrayId) ?? { arrayId, runs, seenAt: Date.now() }];
  });
  const jobIds = new Map(
    arrays.flatMap(({ arrayId, runs }) => runs.map((index, task) => [index, scheduler.batch.taskId(arrayId, task)])),
  );
  const last = claims.at(-1);
  const reasons = {
    queued: 'The submission was interrupted',
    refused: last?.words || 'The submission was interrupted',
    doubtful: 'Sent, but the scheduler has not confirmed it yet',
  };
  const runs = sweep.runs.map((run): Run => {
    if (run.jobId !== null) return run;
    const jobId = jobIds.get(run.index);
    if (jobId !== undefined) return { ...run, jobId, state: 'pending', ended: false, reason: null };
    return run.state === 'unsent' ? { ...run, reason: reasons[last?.outcome ?? 'queued'] } : run;
  });
  const said = claims.flatMap(({ outcome, words }) => (outcome === 'queued' && words ? [words] : []));
  return { ...sweep, arrays, runs, notices: [...new Set([...sweep.notices, ...said])] };
}

/** Brings a sweep up to date from its folder and the monitor's last poll, with one command for any number of runs. */
export class Tracker {
  /** Accounting's answer for the poll that it was asked after, so that each poll costs one lookup at most. */
  private lookup: { polledAt: number; jobs: Map<string, Job> | null } | null = null;

  /** A `thorough` reading also revisits the runs that have ended, which a requeue can bring back. */
  async read(given: SweepRecord, monitor: JobMonitor, thorough: boolean): Promise<SweepRecord> {
    const { cluster } = monitor;
    const scheduler = await cluster.scheduler();
    // Taken before the files are read, so that the files are never the older of the two.
    const { jobs, polledAt } = monitor;
    const hasUnsent = given.runs.some((run) => run.state === 'unsent');
    const open = given.runs.filter((run) => !run.ended).map((run) => run.index);
    const output = await runSections(cluster.link, 'Reading the sweep', {
      folder: requireFolderScript(given.directory),
      claims: hasUnsent ? readClaimsScript(given.directory) : '',
      records: readRecordsScript(given.directory, thorough ? 'all' : open),
    });

    let sweep = given;
    if (hasUnsent) {
      let claims = parseClaims(output.claims, scheduler.batch);
      if (thorough && claims.some(({ outcome }) => outcome === 'doubtful')) {
        claims = await new Sender(cluster.link, scheduler, sweep).settleDoubts(claims);
      }
      sweep = withClaims(sweep, claims, scheduler);
    }

    const records = parseRecords(output.records);
    const recordOf = (run: Run): RunRecord => records.get(run.index) ?? NO_RECORD;
    const asked = new Set(sweep.arrays.flatMap(({ runs, seenAt }) => (seenAt < polledAt ? runs : [])));
    const jobOf = (run: Run): Job | undefined => (asked.has(run.index) ? jobs.get(run.jobId ?? '') : undefined);
    /** A run that has ended stays as it is once the scheduler has forgotten it, unless it has started again. */
    const isSettled = (run: Run): boolean =>
      run.jobId === null ||
      (run.ended && (!thorough || (!jobOf(run) && run.state !== 'unknown' && recordOf(run).attempts <= run.attempts)));
    const isMissing = (run: Run): boolean =>
      !isSettled(run) &&
      asked.has(run.index) &&
      !jobOf(run) &&
      statusOf(recordOf(run), 'unasked').state !== 'completed';

    const missing = new Set(sweep.runs.filter(isMissing).map((run) => run.index));
    const arrayIds = sweep.arrays
      .filter(({ runs }) => runs.some((index) => missing.has(index)))
      .map(({ arrayId }) => arrayId);
    const recorded = arrayIds.length > 0 ? await this.lookUp(scheduler, arrayIds, polledAt) : null;
    const viewOf = (run: Run): SchedulerView => {
      if (!missing.has(run.index)) return jobOf(run) ?? 'unasked';
      const job = recorded?.get(run.jobId ?? '');
      // Accounting can go on calling a job active that the queue no longer has.
      return job && !isActive(job.state) ? job : recorded && !job ? 'absent' : 'forgotten';
    };
    const runs = sweep.runs.map((run) => (isSettled(run) ? run : { ...run, ...statusOf(recordOf(run), viewOf(run)) }));
    return { ...sweep, runs, updatedAt: epochSeconds() };
  }

  private async lookUp(scheduler: Scheduler, ids: string[], polledAt: number): Promise<Map<string, Job> | null> {
    if (this.lookup?.polledAt !== polledAt) {
      const jobs = await scheduler.history({ ids });
      this.lookup = { polledAt, jobs: jobs && new Map(jobs.map((job) => [job.id, job])) };
    }
    return this.lookup.jobs;
  }
}
