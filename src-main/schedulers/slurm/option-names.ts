// prettier-ignore
export const LONG_NAMES: Record<string, string> = {
  a: 'array', A: 'account', b: 'begin', B: 'extra-node-info', c: 'cpus-per-task', C: 'constraint', d: 'dependency',
  D: 'chdir', e: 'error', F: 'nodefile', G: 'gpus', H: 'hold', i: 'input', J: 'job-name', k: 'no-kill', L: 'licenses',
  m: 'distribution', M: 'clusters', n: 'ntasks', N: 'nodes', o: 'output', O: 'overcommit', p: 'partition', q: 'qos',
  Q: 'quiet', s: 'oversubscribe', S: 'core-spec', t: 'time', v: 'verbose', w: 'nodelist', W: 'wait', x: 'exclude',
};

const ALIASES = new Map([
  ['cluster', 'clusters'],
  ['tasks-per-node', 'ntasks-per-node'],
]);

/** Those of sbatch from 22.05 to 26.05 that have no short form. */
const OTHER_NAMES = `acctg-freq autocomplete batch bb bbf cluster-constraint comment consolidate-segments container
container-id container-type context contiguous cores-per-socket cpu-freq cpus-per-gpu deadline delay-boot exclusive
export export-file external extra get-user-env gid gpu-bind gpu-freq gpus-per-node gpus-per-socket gpus-per-task gres
gres-flags help hint ignore-pbs kill-on-invalid-dep mail-type mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu
mem-update mincpus network nice no-requeue ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket
ntasks-per-tres oom-kill-step open-mode parsable power prefer priority profile propagate reboot requeue reservation
resources resv-ports segment signal sockets-per-node spread-job spread-segments stepmgr switches test-only thread-spec
threads-per-core time-min tmp tres-bind tres-per-task uid usage use-min-nodes version wait-all-nodes wckey wrap`;

const NAMES = [...Object.values(LONG_NAMES), ...ALIASES.keys(), ...OTHER_NAMES.split(/\s+/)];

/** sbatch takes any start of a name that fits only one. What fits none or several is left for sbatch to judge. */
export function fullName(given: string): string {
  const fitting = NAMES.includes(given) ? [given] : NAMES.filter((name) => name.startsWith(given));
  const [name = given] = fitting.length === 1 ? fitting : [];
  return ALIASES.get(name) ?? name;
}

/** The options that ask for GPUs beside `--gres`. The first counts per node, as that does. */
export const GPU_OPTIONS = ['gpus-per-node', 'gpus', 'gpus-per-task', 'gpus-per-socket'];

const WITHOUT_VALUE = `consolidate-segments contiguous exclusive external get-user-env help hold ignore-pbs nice no-kill
no-requeue oom-kill-step overcommit oversubscribe parsable propagate quiet reboot requeue resv-ports spread-job
spread-segments stepmgr test-only usage use-min-nodes verbose version wait`.split(/\s+/);

/** Whether the next word is the option's value. An optional one has to be joined to its option. */
export const takesValue = (name: string): boolean => !WITHOUT_VALUE.includes(name);
