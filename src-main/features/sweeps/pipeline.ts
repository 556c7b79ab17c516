// Keeps sweeps that come after one another in step: a retry of one also sends again what it had held up.
import { newToken } from '../../contract/common';
import type { Run } from '../../contract/sweeps';
import type { LiveSweep } from './live-sweep';
import { predecessorsIn } from './plan/stages';
import type { SweepRecord } from './store/sweep-record';
import { hasFailedForGood } from './submit/prerequisites';
import type { Revision } from './submit/revision';

interface Others {
  get(id: string): Promise<LiveSweep>;
  sweepsOn(cluster: string): Promise<SweepRecord[]>;
}

export class Pipeline {
  constructor(private readonly sweeps: Others) {}

  /** With `maySend`, it also does all that happens by itself, and first for earlier stages that may retry their runs. */
  async refresh(sweep: LiveSweep, askScheduler: boolean, maySend: boolean): Promise<void> {
    for (const { id } of await this.retryingStagesBefore(sweep.record)) {
      const earlier = await this.sweeps.get(id);
      if (earlier.moving) await this.refresh(earlier, askScheduler, maySend);
    }
    await sweep.refresh(askScheduler, maySend);
    if (maySend) await this.passOn(sweep, await sweep.retryAutomatically());
  }

  async revise(sweep: LiveSweep, revision: Revision): Promise<void> {
    await sweep.revise(revision);
    await this.passOn(sweep, revision.retry);
  }

  private async stagesBefore({ cluster, definition: { after } }: SweepRecord): Promise<SweepRecord[]> {
    return after ? (await this.sweeps.sweepsOn(cluster)).filter(({ id }) => after.ids.includes(id)) : [];
  }

  private async retryingStagesBefore(sweep: SweepRecord): Promise<SweepRecord[]> {
    const stages = await this.stagesBefore(sweep);
    const earlier = await Promise.all(stages.map((stage) => this.retryingStagesBefore(stage)));
    return stages.filter(
      ({ definition: { retry, pack } }, index) => (retry ?? pack) !== undefined || earlier[index]?.length,
    );
  }

  private async passOn({ record }: LiveSweep, retried: number[]): Promise<void> {
    if (retried.length === 0) return;
    const again = new Set(retried);
    for (const { id, definition } of await this.sweeps.sweepsOn(record.cluster)) {
      if (!definition.after?.ids.includes(record.id) || definition.after.until !== 'completed') continue;
      const later = await this.sweeps.get(id);
      if (later.record.runs.every((run) => run.ended && !run.isBlocked)) continue;
      await later.refresh(true);
      const stages = (await this.stagesBefore(later.record)).map((stage) => ({
        stage,
        predecessorsOf: predecessorsIn(stage, definition.after?.each),
      }));
      const isHeldUp = (run: Run): boolean =>
        (run.isBlocked ?? (!run.ended && run.startedAt === null && run.jobId !== null)) &&
        stages.some(
          ({ stage, predecessorsOf }) =>
            stage.id === record.id && predecessorsOf(run).some(({ index }) => again.has(index)),
        ) &&
        !stages.some(({ stage, predecessorsOf }) => predecessorsOf(run).some((one) => hasFailedForGood(stage, one)));
      const runs = later.record.runs.filter(isHeldUp);
      // A job that still waits does so for the attempt that has failed.
      const waiting = runs.filter((run) => !run.ended && !run.awaits).map(({ index }) => index);
      if (waiting.length > 0) await later.cancel(waiting);
      const retry = runs.map(({ index }) => index);
      if (retry.length > 0) await this.revise(later, { token: newToken(), retry, overrides: {}, freshFiles: false });
      else await later.submitWhatIsFree();
    }
  }
}
