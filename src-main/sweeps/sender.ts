import { setTimeout as delay } from 'node:timers/promises';
import { runForText, type Shell } from '../connection/shell';
import { epochSeconds } from '../contract/units';
import { jobFiles } from '../runner/job-files';
import { submissionFolder } from '../runner/layout';
import type { Scheduler } from '../schedulers/scheduler';
import type { Batch } from './planner';
import {
  arrayName,
  claimAndSubmitScript,
  parseClaims,
  readClaimsScript,
  settleScript,
  SUBMIT_SECONDS,
} from './submissions';
import type { Claim } from './submissions';
import { requireFolderScript } from './sweep-folder';
import type { SweepRecord } from './sweep-store';

/** Pauses before asking again about a submission whose reply was lost. */
const LOOKUP_PAUSES_MS = [0, 1000, 3000];

/** Gets each unsent run of a sweep into the queue exactly once, whoever else is trying and wherever the last try broke off. */
export class Sender {
  constructor(
    private readonly shell: Shell,
    private readonly scheduler: Scheduler,
    private readonly sweep: SweepRecord,
  ) {}

  /** Sends array after array until all are out, one is refused, or one stays in doubt. Gives every claim. */
  async send(): Promise<Claim[]> {
    let claims = await this.readClaims('Reading the submissions');
    const earlier = new Set(claims.map(({ number }) => number));
    for (;;) {
      for (const pause of LOOKUP_PAUSES_MS) {
        if (!claims.some(({ outcome }) => outcome === 'doubtful')) break;
        await delay(pause);
        claims = await this.settleDoubts(claims);
      }
      const isObstacle = ({ outcome, number }: Claim): boolean =>
        outcome === 'doubtful' || (outcome === 'refused' && !earlier.has(number));
      const batch = claims.some(isObstacle) ? undefined : this.nextBatch(claims);
      if (!batch) return claims;
      claims = await this.submit(batch, claims);
    }
  }

  /** Looks up by name the claims that have no answer. One that is not found is given up only once it is stale. */
  async settleDoubts(claims: Claim[]): Promise<Claim[]> {
    const lines: string[] = [];
    for (const { number, stale } of claims.filter(({ outcome }) => outcome === 'doubtful')) {
      const age = epochSeconds() - this.sweep.createdAt + 86400;
      const arrayId = await this.scheduler.findArray(arrayName(this.sweep.id, number), age);
      if (arrayId !== null || stale) lines.push(settleScript(submissionFolder(this.sweep.directory, number), arrayId));
    }
    return this.readClaims('Confirming a submission', lines.join('\n'));
  }

  private nextBatch(claims: Claim[]): Batch | undefined {
    const sent = new Set(claims.flatMap((claim) => (claim.outcome === 'queued' ? claim.runs : [])));
    const isDue = (index: number): boolean => !sent.has(index) && this.sweep.runs[index]?.state !== 'cancelled';
    const batch = this.sweep.batches.find(({ runs }) => runs.some(isDue));
    return batch && { options: batch.options, runs: batch.runs.filter(isDue) };
  }

  private async submit({ options, runs }: Batch, claims: Claim[]): Promise<Claim[]> {
    const { id, directory, definition } = this.sweep;
    const { batch: dialect } = this.scheduler;
    const number = (claims.at(-1)?.number ?? -1) + 1;
    const folder = submissionFolder(directory, number);
    const files = jobFiles({
      sweepFolder: directory,
      submissionFolder: folder,
      runs,
      intervalSeconds: definition.telemetry.enabled ? definition.telemetry.intervalSeconds : null,
      hooks: dialect.hooks,
    });
    const maxConcurrent = definition.maxConcurrent ?? null;
    const after = maxConcurrent === null ? [] : await this.unfinishedArrays(claims);
    const submit = dialect.submitScript({
      name: arrayName(id, number),
      folder,
      tasks: runs.length,
      options,
      maxConcurrent,
      after,
    });
    return this.readClaims('Submitting', claimAndSubmitScript(folder, files, submit));
  }

  /** A limit over several arrays holds with no client running if each waits for all that came before it. */
  private async unfinishedArrays(claims: Claim[]): Promise<string[]> {
    const ids = claims.flatMap(({ arrayId }) => arrayId ?? []);
    const queued = ids.length > 0 ? await this.scheduler.queue({ ids }) : [];
    return ids.filter((id) => queued.some((job) => job.arrayId === id && !job.ended));
  }

  private async readClaims(label: string, before = ''): Promise<Claim[]> {
    const { directory } = this.sweep;
    const script = [requireFolderScript(directory), before, readClaimsScript(directory)].join('\n');
    return parseClaims(
      await runForText(this.shell, { label, script, timeoutSeconds: SUBMIT_SECONDS }),
      this.scheduler.batch,
    );
  }
}
