// Keeps sweeps that come after one another in step. What is to be done follows from their records alone, so any process
// can take up what another has left.
import { submitsAutomatically, type Run } from '../../contract/sweeps';
import type { LiveSweep } from './live-sweep';
import { predecessorsIn } from './plan/stages';
import { addsRuns } from './store/search-state';
import { latestArrays, type SweepRecord } from './store/sweep-record';
import { failedForGood } from './submit/prerequisites';
import type { Revision } from './submit/revision';

interface Others {
  get(id: string): Promise<LiveSweep>;
  sweepsOn(cluster: string): Promise<SweepRecord[]>;
}

const needsSteering = (sweep: SweepRecord): boolean =>
  (sweep.definition.retry ?? sweep.definition.pack) !== undefined ||
  submitsAutomatically(sweep.holdup) ||
  addsRuns(sweep);

/** The runs that were queued before a predecessor was retried or added, and that have no predecessor which has failed. */
function outdatedRuns(sweep: SweepRecord, stages: SweepRecord[]): Run[] {
  const arrays = latestArrays(sweep);
  const judges = stages.map((stage) => {
    const [predecessorsOf, itsArrays] = [predecessorsIn(stage, sweep.definition.after?.each), latestArrays(stage)];
    const entryOf = ({ index, state }: Run): number =>
      state === 'unsent' ? stage.nextEntry - 1 : (itsArrays.get(index)?.entry ?? -1);
    const known = new Map<Run[], { latest: number; hasFailed: boolean }>();
    return (run: Run) => {
      const runs = predecessorsOf(run);
      const { latest, hasFailed } = known.get(runs) ?? {
        latest: runs.reduce((most, one) => Math.max(most, entryOf(one)), -1),
        hasFailed: failedForGood(stage, runs).length > 0,
      };
      known.set(runs, { latest, hasFailed });
      return { isNewer: latest >= (arrays.get(run.index)?.stages?.[stage.id] ?? Infinity), hasFailed };
    };
  });
  return sweep.runs.filter((run) => {
    const verdicts = run.jobId === null || run.isObsolete ? [] : judges.map((judge) => judge(run));
    return verdicts.some(({ isNewer }) => isNewer) && !verdicts.some(({ hasFailed }) => hasFailed);
  });
}

const isHeldUp = (run: Run): boolean => run.isBlocked ?? (!run.ended && run.startedAt === null);

export class Pipeline {
  /** By sweep, how things stood when it last caught up, so that what cannot be helped costs no further commands. */
  private readonly caughtUp = new Map<string, string>();

  constructor(private readonly sweeps: Others) {}

  /** With `maySend`, it also does all that happens by itself, and first for the earlier stages. */
  async refresh(sweep: LiveSweep, askScheduler: boolean, maySend: boolean): Promise<void> {
    let isSteered = false;
    for (const stage of await this.upTo(sweep)) {
      isSteered ||= needsSteering(stage.record);
      if (stage === sweep || (isSteered && stage.moving)) await stage.refresh(askScheduler, maySend);
      if (!maySend) continue;
      await stage.retryAutomatically();
      await this.catchUpFrom(stage);
    }
  }

  async revise(sweep: LiveSweep, revision: Revision): Promise<void> {
    await sweep.revise(revision);
    await this.catchUpFrom(sweep);
  }

  private async stagesBefore({ cluster, definition: { after } }: SweepRecord): Promise<SweepRecord[]> {
    return after ? (await this.sweeps.sweepsOn(cluster)).filter(({ id }) => after.ids.includes(id)) : [];
  }

  /** A sweep, after all that it waits for. */
  private async upTo(sweep: LiveSweep, seen = new Set<string>()): Promise<LiveSweep[]> {
    seen.add(sweep.record.id);
    const line: LiveSweep[] = [];
    for (const { id } of await this.stagesBefore(sweep.record))
      if (!seen.has(id)) line.push(...(await this.upTo(await this.sweeps.get(id), seen)));
    return [...line, sweep];
  }

  private async catchUpFrom(sweep: LiveSweep, path: string[] = []): Promise<void> {
    const { id, cluster } = sweep.record;
    await this.catchUp(sweep);
    for (const later of await this.sweeps.sweepsOn(cluster))
      if (later.definition.after?.ids.includes(id) && !path.includes(later.id))
        await this.catchUpFrom(await this.sweeps.get(later.id), [...path, id]);
  }

  private async catchUp(sweep: LiveSweep): Promise<void> {
    const stages = await this.stagesBefore(sweep.record);
    if (stages.length === 0) return;
    const { id, holdup, definition } = sweep.record;
    const heldUp = (record: SweepRecord): Run[] =>
      definition.after?.until === 'completed' ? outdatedRuns(record, stages).filter(isHeldUp) : [];
    const due = heldUp(sweep.record);
    const standing = JSON.stringify([
      stages.map((stage) => [stage.nextEntry, stage.holdup?.kind]),
      due.map(({ index, ended }) => [index, ended]),
    ]);
    if ((due.length > 0 || holdup?.kind === 'refused') && this.caughtUp.get(id) !== standing)
      await sweep.sendAgain(heldUp);
    this.caughtUp.set(id, standing);
    const notice = `Some runs had started before their predecessors in ${stages.map((stage) => stage.id).join(', ')} were retried or added. Retry them if their input has changed.`;
    if (
      !sweep.record.notices.includes(notice) &&
      outdatedRuns(sweep.record, stages).some((run) => run.startedAt !== null)
    )
      await sweep.note(notice);
  }
}
