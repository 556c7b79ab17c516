import { hasHistory, mergeInto } from '../../../contract/history';
import type { Job } from '../../../contract/jobs';
import { epochSeconds } from '../../../contract/common';
import { lookupIds, ofSameUser, outcomeWithoutRecord } from '../reconcile';
import type { Scheduler } from '../../../schedulers/scheduler';
import { gapsIn, type Period } from './coverage';
import type { Records } from './history-store';

/** Accounting trails the queue, so each period is asked for with this much more on either side. */
const OVERLAP_SECONDS = 600;
const MOST_IDS = 1000;
const MINE = { users: 'me' } as const;

/**
 * Asks for what `known` lacks of a span, and puts it into `news` as it comes, so that a failure loses none of what was
 * read before it.
 */
export async function catchUp(
  scheduler: Scheduler,
  known: Records,
  sinceSeconds: number,
  news: Records,
): Promise<void> {
  const now = epochSeconds();
  const take = (jobs: Job[] | null): void => void mergeInto(news.jobs, jobs?.filter(hasHistory) ?? []);
  const ask = ([from, to]: Period): Promise<Job[] | null> => {
    const until = epochSeconds() - to - OVERLAP_SECONDS;
    return scheduler.history(MINE, epochSeconds() - from + OVERLAP_SECONDS, to < now && until > 0 ? until : 0);
  };

  let hasRecords = true;
  for (const gap of gapsIn(known.covered, [now - sinceSeconds, now])) {
    const jobs = await ask(gap);
    hasRecords = jobs !== null;
    news.asked = { at: now, hasRecords };
    if (!hasRecords) break;
    take(jobs);
    news.covered.push(gap);
  }

  // A job that was last seen unfinished can have ended at a time that nobody has asked for.
  const unheardOf = (): Job[] => [...known.jobs.values()].filter((job) => !job.ended && !news.jobs.has(job.id));
  const ids = hasRecords ? lookupIds(unheardOf()) : [];
  if (ids.length > 0) take(ofSameUser(await scheduler.history({ ids: ids.slice(0, MOST_IDS) }), unheardOf()));
  if (ids.length > MOST_IDS || (hasRecords && unheardOf().length === 0)) return;
  take(await scheduler.queue(MINE));
  const outcome = { ...outcomeWithoutRecord(true, false), schedulerState: null, ended: true, endedAt: now };
  take(unheardOf().map((job) => ({ ...job, ...outcome })));
}
