import { compareNaturally, isActive, makeJob, type Job, type JobEvent, type State } from '../../contract/jobs';
import { isObject, listOf, numberOf, rangesOf, textOf, type JsonObject } from './command';
import { graceOf, isPreemptionWarning } from './preemption';

const STATES = new Map<string, State>([
  ['Waiting', 'pending'],
  ['toAckReservation', 'pending'],
  ['toLaunch', 'pending'],
  ['Launching', 'pending'],
  ['Hold', 'held'],
  ['Running', 'running'],
  ['Suspended', 'suspended'],
  ['Resuming', 'suspended'],
  ['Finishing', 'completing'],
  ['toError', 'completing'],
]);

/** The first that a job has tells why it ended in `Error`. A request to delete comes with most of the others, so it is last. */
const CAUSES: [type: RegExp, state: State, reason: string | null][] = [
  [/^WALLTIME$/, 'timeout', 'Walltime reached'],
  [/^BESTEFFORT_KILL$/, 'preempted', 'Best effort, killed for another job'],
  [/^WORKING_DIRECTORY$/, 'failed', 'Its working folder cannot be entered'],
  [/^OUTPUT_FILES$/, 'failed', 'Its output files cannot be written'],
  [
    /^(PING_CHECKER_NODE_SUSPECTED|CPUSET_ERROR|PROLOGUE_ERROR|CANNOT_(WRITE|CREATE)_\w+|\w+_TIMEOUT|RESERVATION_NO_NODE)$/,
    'node-failed',
    null,
  ],
  [/^FRAG_JOB_REQUEST$/, 'cancelled', null],
];

/** Without what Jobdeck puts before a batch script: its token, and the start of its sampler. */
const commandOf = (raw: JsonObject): string | null =>
  textOf(raw.command)?.replace(/^: jobdeck:\S+; exec (sh -c '.*; exec "\$@"' sh )?/s, '') ?? null;

/** The names of a job's own fields, for when there is no job to read them from. */
// prettier-ignore
export const FIELD_NAMES = [
  'Job_Id', 'array_id', 'array_index', 'command', 'dependencies', 'exit_code', 'initial_request', 'jobType',
  'launchingDirectory', 'message', 'name', 'owner', 'project', 'properties', 'queue', 'reservation', 'resubmit_job_id',
  'scheduledStart', 'startTime', 'state', 'stderr_file', 'stdout_file', 'stopTime', 'submissionTime', 'types',
  'walltime', 'wanted_resources',
];

/** OAR's `2`, `2:30` and `2:30:15` all start with hours. */
export function walltimeSeconds(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text.split(':').map(Number);
  return hours * 3600 + minutes * 60 + seconds;
}

/** What OAR 3 adds to a walltime in its plan, unless the site has set another SCHEDULER_JOB_SECURITY_TIME. */
const SECURITY_SECONDS = 60;

/** Once OAR 3 has planned a job, its message has the seconds of that plan in place of the walltime. */
function askedSeconds(request: string, message: string): number | null {
  const asked = /walltime=([\d:]+)/.exec(request)?.[1] ?? /\bW=(\d+:[\d:]+)/.exec(message)?.[1];
  if (asked !== undefined) return walltimeSeconds(asked);
  const planned = Number(/\bW=(\d+)/.exec(message)?.[1]);
  return planned > SECURITY_SECONDS ? planned - SECURITY_SECONDS : planned || null;
}

function eventsOf(raw: JsonObject): JobEvent[] {
  const events = listOf(raw.events).filter(isObject);
  const distinct = new Map(events.map((event, index) => [numberOf(event.event_id) ?? index, event]));
  return [...distinct]
    .sort(([a], [b]) => a - b)
    .map(([, event]) => ({
      at: numberOf(event.date) ?? 0,
      type: textOf(event.type) ?? '',
      description: textOf(event.description)?.trim() ?? '',
    }));
}

function outcomeOf(raw: JsonObject, events: JobEvent[]): Pick<Job, 'state' | 'reason' | 'exitCode' | 'signal'> {
  const [word, message, status] = [textOf(raw.state) ?? '', textOf(raw.message), numberOf(raw.exit_code)];
  // OAR's usual message only repeats the request.
  const reason = message && !/^R=\d/.test(message) ? message : null;
  // The code is a wait status.
  const signal = status === null ? null : status & 127 || null;
  const exit = { exitCode: status === null || signal !== null ? null : status >> 8, signal };
  if (word === 'Terminated') {
    if (events.some(isPreemptionWarning))
      return { ...exit, state: 'preempted', reason: 'Best effort, stopped for another job' };
    if (status === null) return { ...exit, state: raw.jobType === 'INTERACTIVE' ? 'completed' : 'unknown', reason };
    return { ...exit, state: status === 0 ? 'completed' : 'failed', reason: null };
  }
  if (word !== 'Error')
    return { ...exit, state: STATES.get(word) ?? 'unknown', reason: /Launch/.test(word) ? 'Starting' : reason };
  for (const [pattern, state, words] of CAUSES) {
    const event = events.find(({ type }) => pattern.test(type) && type !== 'CHECKPOINT_TIMEOUT');
    if (event) return { ...exit, state, reason: words ?? (state === 'cancelled' ? null : event.description) };
  }
  return { ...exit, state: 'failed', reason: reason ?? events.at(-1)?.description ?? null };
}

function jobOf(raw: JsonObject, now: number): Job {
  const events = eventsOf(raw);
  const outcome = outcomeOf(raw, events);
  const id = textOf(raw.Job_Id) ?? '';
  const ended = raw.state === 'Terminated' || raw.state === 'Error';
  const isWaiting = outcome.state === 'pending' || outcome.state === 'held';
  const resources = listOf(raw.assigned_resources).flatMap((resource) => numberOf(resource) ?? []);
  const nodes = [...new Set(listOf(raw.assigned_network_address).flatMap((name) => textOf(name) ?? []))].sort(
    compareNaturally,
  );
  // A reservation has its start time from the beginning.
  const startedAt = isWaiting || (ended && nodes.length === 0) ? null : numberOf(raw.startTime) || null;
  const endedAt = ended ? numberOf(raw.stopTime) || (events.at(-1)?.at ?? numberOf(raw.submissionTime)) : null;
  const request = textOf(raw.wanted_resources) ?? textOf(raw.initial_request) ?? '';
  const fields = Object.entries(raw).flatMap(([name, value]) => {
    const text = Array.isArray(value) ? value.flatMap((item) => textOf(item) ?? []).join(', ') : textOf(value)?.trim();
    return text && !name.startsWith('assigned_')
      ? [[name, text.replace(name.endsWith('_file') ? /%jobid%/g : /$^/, id)] as const]
      : [];
  });
  // OAR 2 tells it only as part of the request, which has a script's directives too.
  const checkpoint = /--checkpoint[= ]+(\d+)/.exec(textOf(raw.initial_request) ?? '')?.[1];
  const job = makeJob({
    ...outcome,
    id,
    name: textOf(raw.name) ?? commandOf(raw)?.split(/\s/)[0]?.split('/').at(-1) ?? 'interactive',
    user: textOf(raw.owner),
    schedulerState: textOf(raw.state),
    ended: ended || (!isActive(outcome.state) && outcome.state !== 'unknown'),
    partition: textOf(raw.queue),
    account: textOf(raw.project),
    mayRequeue: raw.types
      ? listOf(raw.types).includes('idempotent')
      : /\bidempotent\b/.test(textOf(raw.initial_request) ?? ''),
    checkpointSeconds: numberOf(raw.checkpoint ?? checkpoint) || null,
    attempts: startedAt === null ? 0 : 1,
    arrayId: textOf(raw.array_id) ?? id,
    arrayIndex: textOf(raw.array_index) ?? '1',
    resubmitOf: numberOf(raw.resubmit_job_id) ? textOf(raw.resubmit_job_id) : null,
    command: commandOf(raw),
    message: textOf(raw.message),
    nodes,
    resourceIds:
      resources.length > 0
        ? rangesOf(resources)
            .map(([first, last]) => (first < last ? `${first}-${last}` : first))
            .join()
        : null,
    cpus: resources.length || numberOf(/^R=(\d+)/.exec(textOf(raw.message) ?? '')?.[1]),
    gpus: Number(/\/gpu(?:_?device)?=(\d+)/.exec(request)?.[1] ?? 0),
    submittedAt: numberOf(raw.submissionTime),
    predictedStartAt: isWaiting ? numberOf(raw.scheduledStart) || numberOf(raw.startTime) || null : null,
    startedAt,
    endedAt,
    elapsedSeconds: startedAt === null ? 0 : Math.max(0, (endedAt ?? now) - startedAt),
    timeLimitSeconds: numberOf(raw.walltime) ?? askedSeconds(request, textOf(raw.message) ?? ''),
    events,
    fields: Object.fromEntries(fields),
  });
  job.grace = graceOf(job);
  return job;
}

/** In order of id. A resubmitted job also counts the starts of those that it follows, and they name it. */
export function jobsOf(raws: JsonObject[], now: number): Job[] {
  const jobs = new Map<string, Job>();
  const distinct = new Map(raws.map((raw) => [textOf(raw.Job_Id), raw]));
  for (const job of [...distinct.values()].map((raw) => jobOf(raw, now)).sort((a, b) => Number(a.id) - Number(b.id))) {
    const earlier = jobs.get(job.resubmitOf ?? '');
    const before = job.resubmitOf === null ? 0 : (earlier?.attempts ?? 1);
    jobs.set(job.id, { ...job, attempts: job.attempts + before });
    if (earlier) earlier.reason = [earlier.reason, `resubmitted as ${job.id}`].filter(Boolean).join('; ');
  }
  return [...jobs.values()];
}
