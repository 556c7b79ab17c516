import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import { compareNaturally, type Job } from '../../contract/jobs';
import type { AccountUsage, Allowance, Reservation } from '../../contract/nodes';
import { epochSeconds } from '../../contract/common';
import { orNote } from '../notes';
import type { Capacity } from '../scheduler';
import { isObject, runForJson, runOar, sqlText, textOf, type JsonObject } from './command';
import type { Oarstat } from './oarstat';
import { queuesIn } from './site';

const HOLDING = "'toLaunch', 'Launching', 'Running', 'Suspended', 'Resuming', 'Finishing'";
const DAY = 86_400;
const QUEUES_NOTE =
  'OAR shows users neither its queues nor their limits, which are in its admission rules. These are its standard queues and those of recent jobs.';
const ALLOWANCE_NOTE =
  'OAR has no QOS, and does not show users its quotas. These are the projects of your recent jobs.';

const objectsIn = (tables: object[]): JsonObject[] =>
  tables.flatMap((table): unknown[] => Object.values(table)).filter(isObject);

/** Until it starts, a reservation has its hosts under another name. */
function withReservedHosts(raw: JsonObject): JsonObject {
  if (!isObject(raw.reserved_resources)) return raw;
  return { ...raw, assigned_network_address: objectsIn([raw.reserved_resources]).map((one) => one.network_address) };
}

function reservationOf(job: Job): Reservation[] {
  const startsAt = job.startedAt ?? job.predictedStartAt;
  if (startsAt === null || job.ended || job.fields.reservation !== 'Scheduled') return [];
  return [
    {
      name: [job.id, job.fields.name].filter(Boolean).join(' '),
      startsAt,
      endsAt: job.timeLimitSeconds === null ? null : startsAt + job.timeLimitSeconds,
      nodes: job.nodes,
      // OAR has no mark for it, so admins book the nodes like anyone else.
      isMaintenance: job.partition === 'admin' || /maint|downtime|outage/i.test(job.fields.name ?? ''),
      holders: job.user === null ? [] : [job.user],
    },
  ];
}

/** The core seconds of each project, from the summary of one user. */
export function usageIn(summary: string): [project: string, seconds: number][] {
  return [...summary.matchAll(/^ {2}(\S.*):\n.*Asked.*\n\s*Used\s*:\s*(\d+)/gm)].map(([, project = '', seconds]) => [
    project,
    Number(seconds),
  ]);
}

async function readUsage(shell: Shell, user: string): Promise<[string, number][]> {
  const day = (offset: number): string => new Date((epochSeconds() + offset * DAY) * 1000).toISOString().slice(0, 10);
  const script = `oarstat --accounting '${day(-30)}, ${day(1)}' -u ${quote(user)}`;
  return usageIn(await runOar(shell, { label: 'Reading the accounting', script }));
}

async function readAllowance(shell: Shell, oarstat: Oarstat, user: string): Promise<Allowance> {
  const notes = [ALLOWANCE_NOTE];
  const [samples, usage] = await Promise.all([
    oarstat.samples(),
    orNote(readUsage(shell, user), 'What you have used is unknown.', notes),
  ]);
  if (usage?.length === 0) notes.push('What you have used is unknown: the site has no accounting records of you.');
  const used = new Map(usage);
  const own = samples.filter((job) => job.owner === user).sort((a, b) => Number(b.Job_Id) - Number(a.Job_Id));
  const names = new Set([...own.flatMap((job) => textOf(job.project) ?? []), ...used.keys()]);
  const accounts = [...names].sort(compareNaturally).map((name): AccountUsage => {
    // The scheduler notes it in the message of each job that it places.
    const [karma] = own.flatMap(({ project, message }) =>
      project === name ? (/Karma\s*=\s*(-?[\d.]+)/.exec(textOf(message) ?? '')?.[1] ?? []) : [],
    );
    return {
      name,
      isDefault: false,
      partition: null,
      qos: [],
      defaultQos: null,
      limits: [],
      fairShare: null,
      share: null,
      usage: null,
      karma: karma === undefined ? null : Number(karma),
      usedSeconds: used.get(name) ?? null,
    };
  });
  return { accounts, qos: [], notes };
}

/** `toJobs` reads jobs as the rest of the adapter does. */
export function oarCapacity(
  shell: Shell,
  major: number,
  oarstat: Oarstat,
  toJobs: (raws: JsonObject[]) => Promise<Job[]>,
): Capacity {
  /** At least the unfinished jobs that meet the condition. OAR 3 has other tables, and is asked for all. */
  async function jobsWhere(label: string, condition: string): Promise<Job[]> {
    if (major > 2) return toJobs(await oarstat.list({ users: 'all' }, 0));
    const replies = await runForJson(shell, label, [`oarstat -J -f --sql ${quote(condition)}`]);
    return toJobs(objectsIn(replies).map(withReservedHosts));
  }

  return {
    async jobsOn(node) {
      const placed = `SELECT moldable_job_id FROM assigned_resources JOIN resources USING (resource_id) WHERE assigned_resource_index = 'CURRENT' AND network_address = ${sqlText(node)}`;
      const condition = `state IN (${HOLDING}) AND assigned_moldable_job IN (${placed})`;
      const jobs = await jobsWhere(`Listing the jobs on ${node}`, condition);
      return jobs.filter((job) => !job.ended && job.schedulerState !== 'Waiting' && job.nodes.includes(node));
    },
    partitions: async () => ({
      partitions: queuesIn(await oarstat.samples()).map((name) => ({
        name,
        isDefault: false,
        state: null,
        maxSeconds: null,
        defaultSeconds: null,
        limits: [],
        terms: name === 'besteffort' ? ['Jobs are killed when another needs their resources'] : [],
      })),
      notes: [QUEUES_NOTE],
    }),
    async reservations() {
      const condition = `reservation = 'Scheduled' AND state IN ('Waiting', 'toAckReservation', ${HOLDING})`;
      return (await jobsWhere('Reading the reservations', condition)).flatMap(reservationOf);
    },
    allowance: (user) => readAllowance(shell, oarstat, user),
  };
}
