import type { Command } from 'commander';
import { CLUSTER_OPTION } from './arguments';

export const subcommand = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description);

export const clusterCommand = (parent: Command, usage: string, description: string): Command =>
  subcommand(parent, usage, description).requiredOption(...CLUSTER_OPTION);
