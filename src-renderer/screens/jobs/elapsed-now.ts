import type { Job } from '$contract/jobs';
import { now } from '../../state/clock';

/** The scheduler's own count, ticking on from when it was seen, so that a wrong clock here does no harm. */
export function elapsedNow(job: Job, seenAt: number | null): number {
  const sinceSeen = job.state === 'running' && seenAt !== null ? Math.max(0, now() - seenAt) : 0;
  return (job.elapsedSeconds ?? 0) + sinceSeen;
}
