import checkpointing from '../../../../assets/examples/checkpointing.yaml?raw';
import pi from '../../../../assets/examples/estimate-pi.yaml?raw';
import training from '../../../../assets/examples/gpu-training.yaml?raw';
import collectives from '../../../../assets/examples/mpi-collectives.yaml?raw';
import tuning from '../../../../assets/examples/tune-training.yaml?raw';
import type { SweepDefinition } from '../../../contract/sweeps';
import { parseSweepFile } from './sweep-file';

const TEXTS = {
  'Estimate pi': pi,
  'MPI collectives': collectives,
  'GPU training grid': training,
  'Search for the best parameters': tuning,
  'Checkpoints for preemption': checkpointing,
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
