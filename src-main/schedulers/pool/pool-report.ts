import type { ClusterNode, NodeCondition } from '../../contract/nodes';
import { countModels } from '../../contract/clusters';
import type { Machine, Worker, WorkerSettings, WorkerState } from '../../contract/clusters';
import type { Problem } from '../../contract/common';
import type { PoolReport } from '../worker-pool';
import { HEAD, jobIdOf } from './listing';
import { faulty, lacksParallel, lacksTool, parallelFailed, unreachable } from './worker-problems';

const GPU_RULES: Record<string, boolean | undefined> = { yes: true, no: false };

const CONDITIONS: Record<WorkerState, [NodeCondition, reason: string | null]> = {
  up: ['up', null],
  draining: ['draining', 'Its settings give it no slots'],
  drained: ['draining', 'Its settings give it no slots'],
  paused: ['draining', 'It is paused'],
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
  const pausedSlots = new Map(valuesOf(lines, 'paused').map((line) => [line.split(' ')[0], line.split(' ')[1]]));
  return {
    workers: valuesOf(lines, 'worker').map((line) => {
      const [host = '', slots, rule = ''] = line.split(' ');
      const remembered = pausedSlots.get(host);
      const assignsGpus = GPU_RULES[rule] ?? null;
      return {
        host,
        slots: Number(remembered ?? slots),
        assignsGpus,
        ...(remembered !== undefined && { paused: true }),
      };
    }),
    headAssignsGpus: GPU_RULES[valuesOf(lines, 'head').join()] ?? null,
    ...(pausedSlots.has(HEAD) && { headPaused: true }),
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
  const tasks = [...output.matchAll(/^running\/(\w+):\d+ (\S+)/gm)];
  const placed = tasks.map(([, , worker = HEAD]) => worker);
  const lacks = (host: string, tool: string): boolean => file(`workers/${host}/facts`).includes(`lacks ${tool}`);

  function missingTool(host: string, isApart: boolean): Problem | null {
    if (host === HEAD) return null;
    if (lacks(host, 'perl')) return lacksTool(host, 'perl');
    if (isApart && lacks(HEAD, 'rsync')) return lacksTool(head, 'rsync');
    return isApart && lacks(host, 'rsync') ? lacksTool(host, 'rsync') : null;
  }

  function workerOf(host: string, slots: number | null): Worker {
    const own = (name: string): string[] => file(`workers/${host}/${name}`);
    const [isHead, machine, fault] = [host === HEAD, machineIn(own('facts')), own('fault').join(' ')];
    const isLost = own('lost').length > 0;
    const jobs = tasks.flatMap(([, key = '', worker]) => (worker === host ? jobIdOf(key) : []));
    const paused = (isHead ? roster.headPaused : roster.workers.find((one) => one.host === host)?.paused) ?? false;
    const [folder] = own('folder');
    const obstacle = missingTool(host, folder === 'apart') ?? (fault ? faulty(host, fault) : null);
    const unwell = isLost ? 'lost' : obstacle ? 'faulty' : machine ? null : 'new';
    const idle = slots === null ? 'leaving' : jobs.length > 0 ? 'draining' : 'drained';
    return {
      name: isHead ? head : host,
      isHead,
      state: unwell ?? (paused ? 'paused' : slots ? 'up' : idle),
      paused,
      slots: slots ?? 0,
      running: jobs.length,
      jobs,
      assignsGpus: valuesOf(lines, 'gpus').includes(host),
      heardAt: isHead ? now : (own('heard').map(Number)[0] ?? null),
      machine,
      sharesFolder: isHead || (folder === undefined ? null : folder === 'shared'),
      problem: isLost ? unreachable(host, own('lost'), head) : obstacle,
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
