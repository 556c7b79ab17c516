import type { Command } from 'commander';

export function addDatasetCommand(_program: Command): void {}
