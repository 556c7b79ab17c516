import { isWaiting, type Job, type JobChanges } from '../../contract/jobs';
import { failure, inputError, parseDuration } from '../../contract/common';
import type { Scheduler } from '../../schedulers/scheduler';
import { checkJobIds, isNamedBy } from './job-query';

interface Edit {
  ids: string[];
  name?: string | undefined;
  partition?: string | undefined;
  time?: string | undefined;
}

function changesIn({ name, partition, time }: Edit): JobChanges {
  const timeLimitSeconds = time === undefined ? undefined : (parseDuration(time) ?? 0);
  if (timeLimitSeconds === 0)
    throw inputError(`"${time ?? ''}" is no time limit.`, { hint: 'Write it as 30m, 2:00:00 or 1-12.' });
  if ((name ?? partition ?? time) === undefined) throw inputError('Give a new time limit, partition or name.');
  return { name, partition, timeLimitSeconds };
}

/** Changes those of the named jobs and tasks that wait, and gives their number. */
export async function editJobs(
  scheduler: Scheduler,
  edit: Edit,
  clusterName: string,
  isRun: (job: Job) => Promise<unknown>,
): Promise<number> {
  const changes = changesIn(edit);
  if (!scheduler.edit)
    throw inputError(`${scheduler.info.label} has no way to change a waiting job.`, {
      hint: 'Cancel it, and submit it anew.',
    });
  checkJobIds(scheduler, edit.ids);
  const queued = await scheduler.queue({ ids: [...new Set(edit.ids.map((id) => scheduler.baseId(id)))] });
  const [wanted, present] = [new Set(edit.ids), new Set(queued.map(({ id }) => id))];
  const groups = edit.ids.filter((id) => !present.has(id));
  const unknown = groups.filter((id) => !queued.some((job) => isNamedBy(job, id)));
  if (unknown.length > 0)
    throw failure(
      `Job ${unknown.join(', ')} is not in the queue of ${clusterName}, and only a waiting job can be changed.`,
    );
  const named = queued.filter((job) => wanted.has(job.id) || groups.some((id) => isNamedBy(job, id)));
  const waiting = named.filter(isWaiting);
  if (waiting.length === 0)
    throw failure(`Job ${named[0]?.id ?? ''} is ${named[0]?.state ?? ''}, and only a waiting job can be changed.`);
  const oneOfEach = new Map(waiting.map((job) => [job.arrayId ?? job.id, job]));
  for (const job of changes.name === undefined ? [] : oneOfEach.values())
    if (await isRun(job)) throw inputError(`Job ${job.id} must keep its name, by which its sweep finds it.`);
  await scheduler.edit(waiting, changes);
  return waiting.length;
}
