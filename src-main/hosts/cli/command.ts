import type { Command } from 'commander';
import { CLUSTER_OPTION } from './arguments';

export const clusterCommand = (parent: Command, usage: string, description: string): Command =>
  parent
    .command(usage)
    .description(description)
    .requiredOption(...CLUSTER_OPTION);
