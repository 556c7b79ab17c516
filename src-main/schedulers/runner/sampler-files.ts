import { quote } from '../../platform/connection/quote';
import cpuProgram from './sample-cpu.awk?raw';
import gpuProgram from './sample-gpu.awk?raw';
import sampler from './sampler.sh?raw';

/** What the sampler needs from a scheduler. Both parts are shell text. */
export interface SamplerHooks {
  /** Sets the variables that `sampler.sh` lists, from what the scheduler tells a process on the node. */
  onNode: string;
  /**
   * Runs the sampler on the job's other nodes, until its standard input ends. Its arguments are the sampler's path,
   * the folder, the interval, the job's nodes with commas, and the one to leave out.
   */
  spread?: string;
}

/** `sampler.sh` and, where jobs can have several nodes, `spread.sh`. */
export function samplerFiles({ onNode, spread }: SamplerHooks): Record<string, string> {
  const header = [
    '#!/bin/sh',
    'folder=$1 interval=$2 until=$3 node=$4 peer=${5-} started=${6-}',
    `cpu_program=${quote(cpuProgram)}`,
    `gpu_program=${quote(gpuProgram)}`,
    'mark=JOBDECK_MARK=${JOBDECK_MARK-} node_mark= gpus=used',
    'job_lives() { true; }',
    onNode,
  ];
  return { 'sampler.sh': `${header.join('\n')}\n${sampler}`, ...(spread !== undefined && { 'spread.sh': spread }) };
}
