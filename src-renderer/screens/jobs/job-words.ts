import type { Job } from '$contract/jobs';
import { formatInstant } from '../../ui/format';

export const gpusOf = (job: Job): string =>
  job.gpus > 0 ? [job.gpus, job.gpuModels.join(', ')].filter(Boolean).join(' × ') : '';

/** The scheduler's reason, or else how the job ended. */
export function reasonOf({
  reason,
  exitCode,
  signal,
  state,
  attempts,
  predictedStartAt,
  grace,
  noNewsSince,
}: Pick<Job, 'reason' | 'exitCode' | 'attempts'> & {
  signal?: number | null;
  predictedStartAt?: number | null;
  grace?: Job['grace'];
  noNewsSince?: number | null;
  state: string;
}): string {
  if (grace) return 'Being preempted';
  if (noNewsSince) return `No news since ${formatInstant(noNewsSince)}`;
  if (predictedStartAt) return [reason, `Starts about ${formatInstant(predictedStartAt)}`].filter(Boolean).join('. ');
  if (state === 'pending' && attempts > 0) return `Requeued${reason ? `, ${reason}` : ''}`;
  if (state === 'failed' && signal) return `Killed by signal ${signal}`;
  return state === 'failed' && exitCode ? `Exit code ${exitCode}` : (reason ?? '');
}
