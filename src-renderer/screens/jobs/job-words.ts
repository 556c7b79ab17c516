import { LAUNCH_FAILED, type Job } from '$contract/jobs';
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
  earlierAttempts,
}: Pick<Job, 'reason' | 'exitCode' | 'attempts'> & {
  signal?: number | null;
  predictedStartAt?: number | null;
  grace?: Job['grace'];
  noNewsSince?: number | null;
  earlierAttempts?: Job['earlierAttempts'];
  state: string;
}): string {
  if (grace) return 'Being preempted';
  if (noNewsSince) return `No news since ${formatInstant(noNewsSince)}`;
  const wasPreempted = earlierAttempts?.at(-1)?.state === 'preempted';
  const start = predictedStartAt ? `Starts about ${formatInstant(predictedStartAt)}` : null;
  if (state === 'pending' && attempts > 0)
    return [wasPreempted ? 'Preempted and requeued' : 'Requeued', start ?? reason].filter(Boolean).join('. ');
  if (start) return [reason, start].filter(Boolean).join('. ');
  if (state === 'running' && wasPreempted) return 'Preempted and restarted';
  if (reason === LAUNCH_FAILED) return reason;
  if (state === 'failed' && signal) return `Killed by signal ${signal}`;
  return state === 'failed' && exitCode ? `Exit code ${exitCode}` : (reason ?? '');
}
