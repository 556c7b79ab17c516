// What the login's variables and the profile say about where Slurm's commands go, and with which defaults.
import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import { inputError } from '../../contract/common';
import type { Options } from './directives';

/** With these, sbatch would not return, would fail in a way of its own, or would move the wrapper's streams or make it an array. */
const HARMFUL = ['SBATCH_WAIT', 'SBATCH_ERROR', 'SBATCH_INPUT', 'SBATCH_ARRAY_INX', 'SLURM_EXIT_ERROR'];
/** By the option that each stands in for. */
const DEFAULTS = {
  partition: 'SBATCH_PARTITION',
  account: 'SBATCH_ACCOUNT',
  qos: 'SBATCH_QOS',
  time: 'SBATCH_TIMELIMIT',
  'job-name': 'SBATCH_JOB_NAME',
  array: 'SBATCH_ARRAY_INX',
  output: 'SBATCH_OUTPUT',
  error: 'SBATCH_ERROR',
  input: 'SBATCH_INPUT',
  'open-mode': 'SBATCH_OPEN_MODE',
};
const CLUSTERS = ['SBATCH_CLUSTERS', 'SLURM_CLUSTERS'];

export const ENVIRONMENT_SCRIPT = `env | LC_ALL=C grep -aE '^(${[...HARMFUL, ...Object.values(DEFAULTS), ...CLUSTERS].join('|')})='`;

export interface Environment {
  /** Null for the login node's own. */
  cluster: string | null;
  /** The variables that sbatch must not see. */
  harmful: string[];
  /** The options that sbatch takes from variables, where it is not given them. */
  defaults: Options;
}

/** `chosen` is the profile's cluster. Without one, it is the one that sbatch would send to. */
export function parseEnvironment(output: string, chosen?: string): Environment {
  const variables = new Map([...output.matchAll(/^(\w+)=(.*)$/gm)].map(([, name = '', value = '']) => [name, value]));
  const source = CLUSTERS.find((name) => variables.get(name));
  const cluster = (chosen ?? variables.get(source ?? ''))?.toLowerCase() ?? null;
  if (cluster === 'all' || cluster?.includes(',')) {
    throw inputError(
      `${source ?? 'The profile'} names several Slurm clusters (${cluster}), and a profile follows one.`,
      {
        hint: 'Set "Slurm cluster" in the profile (--slurm-cluster), and add a profile for each of the others.',
        field: 'slurmCluster',
      },
    );
  }
  const defaults = Object.entries(DEFAULTS).map(([option, name]) => [option, variables.get(name) ?? ''] as const);
  return {
    cluster,
    harmful: HARMFUL.filter((name) => variables.has(name)),
    defaults: new Map(defaults.filter(([, value]) => value !== '')),
  };
}

/**
 * Sends every Slurm command of a script to this cluster. sacct and sshare ignore the variable. sstat and sh5util know only
 * the login node's own cluster, where the same id is another job.
 */
export function onCluster(shell: Shell, cluster: string | null): Shell {
  if (cluster === null) return shell;
  const lines = `export SLURM_CLUSTERS=${quote(cluster)}
sacct() { command sacct "--clusters=$SLURM_CLUSTERS" "$@"; }
sshare() { command sshare "--clusters=$SLURM_CLUSTERS" "$@"; }
is_own_cluster() { (unset SLURM_CLUSTERS; scontrol show config) | grep -qix "ClusterName *= $SLURM_CLUSTERS"; }
sstat() { ! is_own_cluster || command sstat "$@"; }
sh5util() { is_own_cluster && command sh5util "$@"; }`;
  return { run: (command) => shell.run({ ...command, script: `${lines}\n${command.script}` }) };
}
