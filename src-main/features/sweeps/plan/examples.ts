import checkpointing from '../../../../assets/examples/checkpointing.yaml?raw';
import pi from '../../../../assets/examples/estimate-pi.yaml?raw';
import training from '../../../../assets/examples/gpu-training.yaml?raw';
import collectives from '../../../../assets/examples/mpi-collectives.yaml?raw';
import simulate from '../../../../assets/examples/pipeline/1-simulate.yaml?raw';
import count from '../../../../assets/examples/pipeline/2-count.yaml?raw';
import merge from '../../../../assets/examples/pipeline/3-merge.yaml?raw';
import tuning from '../../../../assets/examples/tune-training.yaml?raw';
import type { SweepDefinition } from '../../../contract/sweeps';
import { parseSweepFile } from './sweep-file';

const TEXTS = {
  'Estimate pi': pi,
  'MPI collectives': collectives,
  'GPU training grid': training,
  'Search for the best parameters': tuning,
  'Checkpoints for preemption': checkpointing,
  'Pipeline, stage 1: simulate': simulate,
  'Pipeline, stage 2: count each sample': count,
  'Pipeline, stage 3: merge': merge,
};

/** The first runs anywhere, and is the one behind "Run an example here". */
export function listExamples(): Promise<{ title: string; definition: SweepDefinition }[]> {
  return Promise.all(
    Object.entries(TEXTS).map(async ([title, text]) => {
      const { definition } = await parseSweepFile(title, text, () => Promise.resolve(''));
      return { title, definition };
    }),
  );
}
