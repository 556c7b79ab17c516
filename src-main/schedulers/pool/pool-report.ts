import type { ClusterNode, NodeCondition } from '../../contract/nodes';
import { countModels, DEFAULT_LOST_AFTER_SECONDS } from '../../contract/clusters';
import type { Machine, Worker, WorkerSettings, WorkerState } from '../../contract/clusters';
import type { PoolReport } from '../worker-pool';
import { HEAD } from './listing';
import { faulty, lacksParallel, parallelFailed, unreachable } from './worker-problems';

const GPU_RULES: Record<string, boolean | undefined> = { yes: true, no: false };

const CONDITIONS: Record<WorkerState, [NodeCondition, reason: string | null]> = {
  up: ['up', null],
  draining: ['draining', 'Its settings give it no slots'],
  drained: ['draining', 'Its settings give it no slots'],
  leaving: ['draining', 'It was removed, and leaves once its runs have ended'],
  new: ['unknown', 'It has not answered yet'],
  faulty: ['down', null],
  lost: ['down', null],
};

/** What follows this word in each line that starts with it. */
const valuesOf = (lines: string[], field: string): string[] =>
  lines.flatMap((line) => (line.startsWith(`${field} `) ? line.slice(field.length + 1).trim() : []));

function machineIn(facts: string[]): Machine | null {
  const [hostName] = valuesOf(facts, 'host');
  const number = (field: string): number | null => valuesOf(facts, field).map(Number)[0] ?? null;
  if (hostName === undefined) return null;
  const gpus = valuesOf(facts, 'gpu').map((card) => card.replace(/^\d+ */, '') || 'GPU');
  return { hostName, cores: number('cores') ?? 1, memoryBytes: number('memory'), load: number('load'), gpus };
}

function workerSettingsIn(lines: string[]): WorkerSettings {
  return {
    workers: valuesOf(lines, 'worker').map((line) => {
      const [host = '', slots, rule = ''] = line.split(' ');
      return { host, slots: Number(slots), assignsGpus: GPU_RULES[rule] ?? null };
    }),
    headAssignsGpus: GPU_RULES[valuesOf(lines, 'head').join()] ?? null,
    lostAfterSeconds: Number(valuesOf(lines, 'lease')[0] ?? DEFAULT_LOST_AFTER_SECONDS),
  };
}

/** Reads what `print_pool` prints: a few lines of its own, and then files as `grep` shows them. */
export function parsePoolReport(output: string): PoolReport {
  const lines = output.split(/\r?\n/);
  const file = (path: string): string[] =>
    lines.flatMap((line) => (line.startsWith(`${path}:`) ? line.slice(path.length + 1) : []));
  const [now = 0, waiting = 0] = valuesOf(lines, 'now').join().split(' ').map(Number);
  const roster = workerSettingsIn(file('roster'));
  const head = machineIn(file(`workers/${HEAD}/facts`))?.hostName ?? 'the head';
  const placed = [...output.matchAll(/^running\/\w+:\d+(?: (\S+))?/gm)].map(([, worker = HEAD]) => worker);

  function workerOf(host: string, slots: number | null): Worker {
    const own = (name: string): string[] => file(`workers/${host}/${name}`);
    const [isHead, machine, fault] = [host === HEAD, machineIn(own('facts')), own('fault').join(' ')];
    const isLost = own('lost').length > 0;
    const running = placed.filter((worker) => worker === host).length;
    const unwell = isLost ? 'lost' : fault ? 'faulty' : machine ? null : 'new';
    const idle = slots === null ? 'leaving' : running > 0 ? 'draining' : 'drained';
    const [folder] = own('folder');
    return {
      name: isHead ? head : host,
      isHead,
      state: unwell ?? (slots ? 'up' : idle),
      slots: slots ?? 0,
      running,
      assignsGpus: valuesOf(lines, 'gpus').includes(host),
      heardAt: isHead ? now : (own('heard').map(Number)[0] ?? null),
      machine,
      sharesFolder: isHead || (folder === undefined ? null : folder === 'shared'),
      problem: isLost ? unreachable(host, own('lost'), head) : fault ? faulty(host, fault) : null,
    };
  }

  const slots = Number(file('slots').join());
  const members = new Map([[HEAD, slots], ...roster.workers.map((worker) => [worker.host, worker.slots] as const)]);
  const workers = [...new Set([...members.keys(), ...placed])].map((host) => workerOf(host, members.get(host) ?? null));
  const [failure] = file('parallel-failure');
  const headProblem = lines.includes('no parallel')
    ? lacksParallel(head)
    : failure
      ? parallelFailed(head, failure)
      : null;
  const stampOf = (name: string): number => Number(file(`./${name}.stamp`).join());
  return {
    status: {
      now,
      paused: file('paused').length > 0,
      waiting,
      lostAfterSeconds: roster.lostAfterSeconds,
      workers,
      problem: roster.workers.length > 0 ? headProblem : null,
    },
    settings: { slots, roster, changedAt: { slots: stampOf('slots'), roster: stampOf('roster') } },
    headProblem,
    about: (host) => workerOf(host, members.get(host) ?? null),
  };
}

function nodeOf({ name, state, slots, running, assignsGpus, heardAt, machine, problem }: Worker): ClusterNode {
  const [condition, reason] = CONDITIONS[state];
  let unplaced = assignsGpus ? running : 0;
  const gpus = countModels(machine?.gpus ?? []).map(({ model, total }) => {
    const used = Math.min(total, unplaced);
    unplaced -= used;
    return { model, total, used };
  });
  return {
    name,
    state: state === 'drained' ? 'draining' : state,
    condition,
    available: condition === 'up',
    reason: problem?.message ?? reason,
    reasonAt: state === 'lost' ? heardAt : null,
    heardAt,
    cpus: { total: slots, used: running },
    memory: machine?.memoryBytes ? { total: machine.memoryBytes, used: null } : null,
    load: machine?.load ?? null,
    gpus,
    properties: {},
  };
}

/** A head that only dispatches is no node. */
export const nodesAmong = (workers: Worker[]): ClusterNode[] =>
  workers.filter(({ isHead, state }) => !isHead || state !== 'drained' || workers.length === 1).map(nodeOf);
