import type { Job } from '../../contract/jobs';
import type { WaitExplanation } from '../scheduler';

function wordsFor({ state, reason, fields, predictedStartAt }: Job): [summary: string, advice: string | null] {
  if (state === 'held') return ['It is held.', 'Resume it when it should start.'];
  if (reason === 'Starting') return ['It is being started.', null];
  if (fields.reservation && fields.reservation !== 'None') return ['Its reservation has not begun.', null];
  if (fields.dependencies)
    return [`It starts only after job ${fields.dependencies.split(', ').slice(-3).join(', ')}.`, null];
  if (reason !== null) return [`${reason.replace(/\.$/, '')}.`, null];
  if (fields.types?.includes('besteffort'))
    return ['It is best effort, and waits for resources that nobody else wants.', null];
  const advice = 'A shorter walltime, fewer resources or a wider filter often starts sooner.';
  return predictedStartAt === null
    ? ['OAR has not planned it yet. It plans only the first jobs of each user.', null]
    : ['It waits for resources to come free.', advice];
}

/** OAR's priority is the order of its queues, and within one the user's karma, where less is better. */
export function explainWait(job: Job): WaitExplanation {
  const [summary, advice] = wordsFor(job);
  const karma = Number(/Karma=(-?[\d.]+)/.exec(job.message ?? '')?.[1]);
  return {
    summary,
    advice,
    isStuck: false,
    priority: karma ? [{ name: 'karma (less is better)', points: karma }] : [],
  };
}
