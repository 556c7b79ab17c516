import { makeJob, type Job } from '../jobs';
import type { Properties } from './nodes';

/** What can be shown beside a job: the properties of its nodes, and its own fields. */
export interface PropertyNames {
  nodes: string[];
  job: string[];
}

const NOT_FIELDS = ['properties', 'fields', 'events', 'earlierAttempts', 'resourceIds', 'refusedActions'];
export const JOB_KEYS = Object.keys(makeJob({ id: '', name: '', state: 'unknown' })).filter(
  (key) => !NOT_FIELDS.includes(key),
);

/** The values of a property or a field. A field of the scheduler's own comes first, and Jobdeck's last. */
export function propertyOf(job: Job, name: string, ofNodes: Properties | undefined): string[] {
  if (Object.hasOwn(job.fields, name)) return [job.fields[name] ?? ''];
  if (ofNodes && Object.hasOwn(ofNodes, name)) return ofNodes[name] ?? [];
  const value = JOB_KEYS.includes(name)
    ? (job[name as keyof Job] as string | number | boolean | string[] | null)
    : null;
  return [value ?? []].flat().map(String);
}
