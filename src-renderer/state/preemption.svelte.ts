import { graceLeft, riskOf, type JobClass, type Risk, type SeenPolicy, type WarnedJob } from '$contract/preemption';
import { epochSeconds } from '$contract/common';
import { now } from './clock';
import { api } from './core';
import { isFresh, notify } from './notifications';
import { Remote } from './remote.svelte';

const REREAD_SECONDS = 900;
/** The cluster's time comes in whole seconds, and a smaller correction would make a countdown stutter. */
const LEAST_CORRECTION_SECONDS = 2;

/** One cluster's rules of preemption, and its clock. */
export class PreemptionState {
  readonly remote = new Remote((fresh) => api.readPreemption({ cluster: this.cluster, fresh }));
  private offset = $state(0);
  private askedAt = 0;

  constructor(private readonly cluster: string) {}

  get policy(): SeenPolicy | null {
    return this.remote.reading.value;
  }

  async load(fresh = false): Promise<void> {
    const before = this.policy?.change?.at;
    this.askedAt = epochSeconds();
    await this.remote.load(fresh);
    const at = this.policy?.change?.at;
    if (at !== before && isFresh(at))
      notify(['The rules of preemption have changed'], { cluster: this.cluster, screen: 'preemption' });
  }

  loadIfDue(): void {
    if (epochSeconds() - this.askedAt > REREAD_SECONDS) void this.load();
  }

  setClock(clusterTime: number | null): void {
    const offset = clusterTime === null ? this.offset : clusterTime - epochSeconds();
    if (Math.abs(offset - this.offset) >= LEAST_CORRECTION_SECONDS) this.offset = offset;
  }

  /** As `graceLeft`. Whatever reads it for a job in its grace is redrawn each second. */
  secondsLeft(job: WarnedJob): number | null {
    return job.grace && graceLeft(this.policy, job, now() + this.offset);
  }

  riskOf(job: JobClass): Risk | null {
    return this.policy && riskOf(this.policy, job);
  }
}
