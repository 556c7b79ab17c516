import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import { chunks, failure } from '../../contract/common';
import type { JobSelection } from '../scheduler';
import { isObject, listOf, numberOf, runForJson, sqlAmong, sqlText, type JsonObject } from './command';

/**
 * Lists jobs as OAR 2 describes them, whatever the version. `sinceSeconds` adds those that have ended within that time.
 * A job that is named by id comes with its resubmissions.
 */
export interface Oarstat {
  list(selection: JobSelection, sinceSeconds: number, untilSeconds?: number): Promise<JsonObject[]>;
  /** Those with this name, or whose command starts with it as a token. */
  named(name: string, sinceSeconds: number): Promise<JsonObject[]>;
  /** Enough jobs to learn the site's queues and the user's projects from. */
  samples(): Promise<JsonObject[]>;
}

const LABEL = 'Listing jobs';
const ME = '$(id -un)';
const IDS_PER_COMMAND = 2000;
export const RECENT_SECONDS = 300;
const UNFINISHED = [
  'Waiting',
  'Hold',
  'toLaunch',
  'toError',
  'toAckReservation',
  'Launching',
  'Running',
  'Suspended',
  'Resuming',
  'Finishing',
];
/** Keeps a query on the indexes of a table that holds years of jobs. */
const AMONG_THE_NEWEST = 'job_id > (SELECT MAX(job_id) - 20000 FROM jobs)';

const numbersIn = (ids: string[]): number[] => ids.filter((id) => /^\d{1,9}$/.test(id)).map(Number);
const secondsAgo = (seconds: number): string => `$(($(date +%s) - ${Math.ceil(seconds)}))`;
/** They keep their index in the array. The bound on the id keeps the query on an index. */
const resubmissionsOf = (ids: number[]): string =>
  `(job_id > ${Math.min(...ids)} AND resubmit_job_id > 0 AND (array_id, array_index) IN ` +
  `(SELECT array_id, array_index FROM jobs WHERE ${sqlAmong('job_id', ids)}))`;

async function jobsFrom(shell: Shell, lines: string[]): Promise<JsonObject[]> {
  const jobs = (await runForJson(shell, LABEL, lines)).flatMap((reply): unknown[] => Object.values(reply));
  if (jobs.every((job) => isObject(job) && 'state' in job)) return jobs.filter(isObject);
  throw failure(`${LABEL} failed: the reply is JSON, but does not describe jobs.`, {
    command: lines.join('\n'),
    output: JSON.stringify(jobs).slice(0, 4000),
  });
}

/** OAR 2.5 answers any question about jobs with one SQL condition. */
export function oarstat2(shell: Shell): Oarstat {
  // Between double quotes, for the cluster's own clock and user name. Nothing else in a condition is special there.
  const where = (conditions: string[]) =>
    jobsFrom(
      shell,
      conditions.map((condition) => `oarstat -J -f --sql "${condition}"`),
    );
  return {
    list(selection, sinceSeconds, untilSeconds = 0) {
      if ('ids' in selection) {
        return where(
          chunks(numbersIn(selection.ids), IDS_PER_COMMAND).map(
            (ids) => `${sqlAmong('job_id', ids)} OR ${sqlAmong('array_id', ids)} OR ${resubmissionsOf(ids)}`,
          ),
        );
      }
      const { users } = selection;
      const names = users === 'me' ? [ME] : users === 'all' ? null : users.map((user) => user.replaceAll('$', '\\$'));
      const since = secondsAgo(sinceSeconds);
      const until = untilSeconds > 0 ? ` AND stop_time <= ${secondsAgo(untilSeconds)}` : '';
      // A job that was deleted before it started has no stop time.
      const ended = `(stop_time >= ${since} OR (stop_time = 0 AND submission_time >= ${since}))${until}`;
      const when = `state IN (${UNFINISHED.map(sqlText).join()}) OR (${sinceSeconds <= RECENT_SECONDS ? `${AMONG_THE_NEWEST} AND ` : ''}${ended})`;
      return where([names ? `job_user IN (${names.map(sqlText).join()}) AND (${when})` : when]);
    },
    named: (name) =>
      where([`job_user = '${ME}' AND (job_name = ${sqlText(name)} OR command LIKE ${sqlText(`: ${name};%`)})`]),
    samples: () =>
      where([
        `job_id IN (SELECT MAX(job_id) FROM jobs WHERE ${AMONG_THE_NEWEST} GROUP BY queue_name, CASE WHEN job_user = '${ME}' THEN project END)`,
      ]),
  };
}

const OAR_2_NAMES = {
  id: 'Job_Id',
  user: 'owner',
  queue_name: 'queue',
  type: 'jobType',
  submission_time: 'submissionTime',
  start_time: 'startTime',
  stop_time: 'stopTime',
  launching_directory: 'launchingDirectory',
};

/** OAR 3 gives the bare row of its job table, and a job's events and resources only on request. */
export function oarstat3(shell: Shell): Oarstat {
  const flagged = (ids: unknown[]): string[] =>
    chunks(ids, IDS_PER_COMMAND).map((some) => some.map((id) => `-j ${String(numberOf(id))}`).join(' '));
  const rows = (filters: string[]) =>
    jobsFrom(
      shell,
      filters.map((filter) => `oarstat -J -f ${filter}`),
    );
  const during = (seconds: number): string => {
    const spell = (offset: number): string =>
      new Date(Date.now() + offset * 1000).toISOString().slice(0, 19).replace('T', ' ');
    return `--gantt ${quote(`${spell(-seconds)}, ${spell(3600)}`)}`;
  };

  async function completed(found: JsonObject[]): Promise<JsonObject[]> {
    const jobs = [...new Map(found.map((job) => [job.id, job])).values()];
    const begun = flagged(jobs.filter(({ state }) => state !== 'Waiting' && state !== 'Hold').map(({ id }) => id));
    const replies = await runForJson(
      shell,
      LABEL,
      ['-e', '-p'].flatMap((flag) => begun.map((ids) => `oarstat -J ${flag} ${ids}`)),
    );
    const [events, resources] = chunks(replies, Math.max(1, begun.length)).map(
      (some) => new Map(some.flatMap((reply) => Object.entries(reply))),
    );
    return jobs.map((job) => {
      const assigned = listOf(resources?.get(String(job.id))).filter(isObject);
      return {
        ...Object.fromEntries(
          Object.entries(job).map(([key, value]) => [new Map(Object.entries(OAR_2_NAMES)).get(key) ?? key, value]),
        ),
        assigned_resources: assigned.flatMap((resource) => resource.id ?? resource.resource_id ?? []),
        assigned_network_address: assigned.flatMap((resource) => resource.network_address ?? resource.host ?? []),
        events: listOf(events?.get(String(job.id)))
          .filter(isObject)
          .map((event) => ({ ...event, date: Date.parse(`${String(event.date).replace(' ', 'T')}Z`) / 1000 })),
      };
    });
  }

  return {
    async list(selection, sinceSeconds) {
      if ('ids' in selection) {
        const named = await rows(flagged(numbersIn(selection.ids)));
        const whole = new Set(named.flatMap(({ id, array_id }) => (id === array_id ? [id] : [])));
        const ended = named.filter(({ state }) => !UNFINISHED.includes(String(state)));
        const taskKeyOf = (job: JsonObject): string => [job.array_id, job.array_index].join();
        const taskKeys = new Set(ended.map(taskKeyOf));
        const arrays = [...new Set([...whole, ...ended.map((job) => job.array_id)])];
        const related = await rows(arrays.map((id) => `--array ${String(numberOf(id))}`));
        return completed([
          ...named,
          ...related.filter((job) => whole.has(job.array_id) || taskKeys.has(taskKeyOf(job))),
        ]);
      }
      const { users } = selection;
      const filters =
        users === 'all' ? [''] : (users === 'me' ? [`"${ME}"`] : users.map(quote)).map((user) => `-u ${user}`);
      const past = sinceSeconds > 0 ? filters.map((filter) => `${filter} ${during(sinceSeconds)}`) : [];
      return completed(await rows([...filters, ...past]));
    },
    async named(name, sinceSeconds) {
      const found = await rows([`-u "${ME}"`, `-u "${ME}" ${during(sinceSeconds)}`]);
      return completed(found.filter((job) => job.name === name || String(job.command).startsWith(`: ${name};`)));
    },
    samples: async () =>
      (await rows([''])).map(({ queue_name: queue, user: owner, project }) => ({ queue, owner, project })),
  };
}
