export const STATES = [
  'pending',
  'held',
  'running',
  'suspended',
  'completing',
  'completed',
  'failed',
  'cancelled',
  'timeout',
  'out-of-memory',
  'preempted',
  'node-failed',
  'unknown',
] as const;
export type State = (typeof STATES)[number];

/** What any scheduler's ids keep to. Their first number grows with each submission, and `+1` ends that of a job's part. */
export const JOB_ID = /^(?=\D*\d)\w[\w.+@-]*$/;
export const serialOf = (id = ''): number => Number(/\d+/.exec(id)?.[0]);

export const USER_NAME = /^\w[\w.@$-]*$/;
/** Whose jobs, if not the user's own. */
export type Whose = 'all' | string[];

export const JOB_ACTIONS = ['cancel', 'hold', 'release', 'requeue', 'checkpoint'] as const;
export type JobAction = (typeof JOB_ACTIONS)[number];

export interface JobEvent {
  at: number;
  type: string;
  description: string;
}

/** One start of a job. */
export type Attempt = Pick<Job, 'state' | 'schedulerState' | 'nodes' | 'startedAt' | 'endedAt' | 'elapsedSeconds'>;

/** What can be changed of a waiting job. */
export interface JobChanges {
  name?: string;
  partition?: string;
  timeLimitSeconds?: number;
}

/** One job or array task. Instants are epoch seconds, and what is not known is null. */
export interface Job {
  id: string;
  name: string;
  /** The name that a sweep's script gave this run. The scheduler knows only that of the whole array. */
  runName: string | null;
  user: string | null;
  state: State;
  /** The scheduler's own word for the state. */
  schedulerState: string | null;
  /** The scheduler's other id for it, as an array task has on Slurm. */
  rawId: string | null;
  /** Whether the scheduler is done with it. An `unknown` job can be either. */
  ended: boolean;
  partition: string | null;
  account: string | null;
  qos: string | null;
  /** Whether the scheduler may bring it back after a preemption. */
  mayRequeue: boolean | null;
  /** The grace that it has asked for, where jobs choose their own. */
  checkpointSeconds: number | null;
  /** Set while it runs on after the warning of a preemption. Both instants are by the cluster's clock. */
  grace: { since: number; deadline: number | null } | null;
  reason: string | null;
  /** Whether it waits for something that will not happen unless it is changed. */
  isStuck: boolean;
  /** What its state would allow, and the scheduler would refuse its owner all the same. */
  refusedActions: JobAction[];
  /** Set while its worker does not answer: it may still run, or have ended. By the cluster's clock. */
  noNewsSince: number | null;
  exitCode: number | null;
  signal: number | null;
  /** How often it started. */
  attempts: number;
  /** How often it went back to the queue. */
  restarts: number;
  /** Its starts before the latest under this id, oldest first, where accounting was asked. */
  earlierAttempts: Attempt[];
  /** The job that it is a further attempt of, where that gets a new id. */
  resubmitOf: string | null;
  arrayId: string | null;
  arrayIndex: string | null;
  command: string | null;
  message: string | null;
  /** 1, or how many array tasks this row folds. */
  tasks: number;
  nodes: string[];
  /** The parts of its nodes that it holds, such as `9-16,25`, where the scheduler numbers them. */
  resourceIds: string | null;
  cpus: number | null;
  memoryBytes: number | null;
  gpus: number;
  gpuModels: string[];
  submittedAt: number | null;
  predictedStartAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
  elapsedSeconds: number | null;
  timeLimitSeconds: number | null;
  properties: Record<string, string[]>;
  /** In order. */
  events: JobEvent[];
  /** The scheduler's own fields, where its listing has them. */
  fields: Record<string, string>;
}

/** Every field that the scheduler gives for a job, in its own words and order. */
export type JobFields = [name: string, value: string][];

/** A piece of a log. `start` and `end` are byte offsets: pass `end` as `from` to get what follows. */
export interface LogChunk {
  path: string;
  exists: boolean;
  size: number;
  start: number;
  end: number;
  text: string;
}

export const MOST_LOG_MATCHES = 200;

/** A line of a log, and the byte at which it starts. */
export interface LogMatch {
  offset: number;
  line: string;
}

export type LogStream = 'stdout' | 'stderr';

const ACTIVE_STATES: ReadonlySet<string> = new Set(['pending', 'held', 'running', 'suspended', 'completing']);

/** Whether a job in this state still waits or runs. */
export function isActive(state: string): boolean {
  return ACTIVE_STATES.has(state);
}

/** Whether a job in this state ended other than by success or by the user's wish. */
export function isFailure(state: string): boolean {
  return ['failed', 'timeout', 'out-of-memory', 'preempted', 'node-failed'].includes(state);
}

export const isWaiting = ({ state }: Pick<Job, 'state'>): boolean => state === 'pending' || state === 'held';
export const isRunning = (job: Job): boolean => !job.ended && !isWaiting(job);

/** Whether it is back in the queue since its latest attempt was preempted. */
export const waitsAfterPreemption = (job: Pick<Job, 'state' | 'earlierAttempts'>): boolean =>
  isWaiting(job) && job.earlierAttempts.at(-1)?.state === 'preempted';

/** The reason of a job whose script its node could not start. */
export const LAUNCH_FAILED = 'Could not be launched';

export function canApply(action: JobAction, job: Pick<Job, 'state' | 'ended'>): boolean {
  switch (action) {
    case 'cancel':
      return !job.ended;
    case 'hold':
      return job.state === 'pending';
    case 'release':
      return job.state === 'held';
    case 'requeue':
      return !isWaiting(job);
    case 'checkpoint':
      return job.state === 'running';
  }
}

/** Whether `user` can do this without being an administrator. */
export const mayApply = (
  action: JobAction,
  job: Pick<Job, 'state' | 'ended' | 'user' | 'refusedActions'>,
  user: string | null,
): boolean => canApply(action, job) && !job.refusedActions.includes(action) && isOwnedBy(job, user);

/** True too where either name is not known. */
export const isOwnedBy = (job: Pick<Job, 'user'>, user: string | null): boolean =>
  user === null || job.user === null || job.user === user;

/** Where a job runs or ran, as a key for the properties there. */
export const placementOf = ({ resourceIds, nodes }: Job): string => resourceIds ?? nodes.join();

/** Shared by all jobs, of which there can be 50,000. */
export const NONE = Object.freeze([]) as never[];
const NOTHING = Object.freeze({});

/** Fills in "not known" for every field that is not given. */
export function makeJob(fields: Partial<Job> & Pick<Job, 'id' | 'name' | 'state'>): Job {
  const { id, name, state } = fields;
  const unknown: Job = {
    id,
    name,
    runName: null,
    user: null,
    state,
    schedulerState: null,
    rawId: null,
    ended: !isActive(state) && state !== 'unknown',
    partition: null,
    account: null,
    qos: null,
    mayRequeue: null,
    checkpointSeconds: null,
    grace: null,
    reason: null,
    isStuck: false,
    refusedActions: NONE,
    noNewsSince: null,
    exitCode: null,
    signal: null,
    attempts: 0,
    restarts: 0,
    earlierAttempts: NONE,
    resubmitOf: null,
    arrayId: null,
    arrayIndex: null,
    command: null,
    message: null,
    tasks: 1,
    nodes: NONE,
    resourceIds: null,
    cpus: null,
    memoryBytes: null,
    gpus: 0,
    gpuModels: NONE,
    submittedAt: null,
    predictedStartAt: null,
    startedAt: null,
    endedAt: null,
    elapsedSeconds: null,
    timeLimitSeconds: null,
    properties: NOTHING,
    events: NONE,
    fields: NOTHING,
  };
  // Several times faster than a spread.
  return Object.assign(unknown, fields);
}

/** Made when it is first needed, since that takes a tenth of a command's start. */
let collator: Intl.Collator | undefined;

/** Orders text as people do: `9_2` before `9_10` before `10`. */
export function compareNaturally(a: string, b: string): number {
  return (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b);
}
