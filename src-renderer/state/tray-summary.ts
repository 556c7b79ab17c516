import { isFailure, isRunning, isWaiting, latestAttempts, type Job } from '$contract/jobs';

/** One cluster's line in the tray. */
export function traySummary(title: string, jobs: Job[], isOnline: boolean): string {
  const counts = {
    running: jobs.filter(isRunning).length,
    waiting: jobs.filter(isWaiting).length,
    failed: latestAttempts(jobs).filter(({ state }) => isFailure(state)).length,
  };
  const parts = Object.entries(counts).flatMap(([word, count]) =>
    count ? `${count.toLocaleString('en')} ${word}` : [],
  );
  return `${title}: ${parts.join(', ') || 'no jobs'}${isOnline ? '' : ' (offline)'}`;
}
