import type { Command } from 'commander';
import { LOCAL_CLUSTER } from '../../contract/clusters';
import { inputError } from '../../contract/common';
import { ProfileStore } from '../../features/clusters/profile-store';
import { oneCluster } from './arguments';
import { homeOf } from './session';

/** The cluster of a command that names none. */
export async function defaultCluster(command: Command): Promise<string> {
  if (process.env.JOBDECK_CLUSTER) return process.env.JOBDECK_CLUSTER;
  const saved = (await new ProfileStore(homeOf(command)).list()).filter(({ id }) => id !== LOCAL_CLUSTER);
  if (saved.length === 1 && saved[0]) return saved[0].name;
  throw inputError('Name the cluster with -c, or in JOBDECK_CLUSTER.', {
    hint: `The clusters are: ${[LOCAL_CLUSTER, ...saved.map(({ name }) => name)].join(', ')}.`,
  });
}

export const clusterCommand = (parent: Command, usage: string, description: string): Command =>
  parent
    .command(usage)
    .description(description)
    .option(
      '-c, --cluster <name>',
      'a saved cluster, or "local" (default: JOBDECK_CLUSTER, or the only one)',
      oneCluster,
    )
    .hook('preAction', async (command) => {
      if (command.getOptionValue('cluster') === undefined)
        command.setOptionValue('cluster', await defaultCluster(command));
    });
