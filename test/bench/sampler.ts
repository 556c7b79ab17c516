// What the sampler costs at its default interval, on a quiet node and on a crowded one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { slurmSampling } from '../../src-main/schedulers/slurm/sampling';
import { placeNvidiaSmi } from '../lab/gpu-tools';
import { startSampler } from '../support/sampler';
import { newFolder, removeFolder } from '../support/scratch';

const DEFAULT_SECONDS = 10;
const SECONDS = 15;
const JOB = { SLURM_JOB_ID: '1', SLURMD_NODENAME: 'n1' };
const NODES = [
  { own: 4, others: 0, gpus: '' },
  { own: 32, others: 300, gpus: '0,1,2,3' },
  { own: 128, others: 1000, gpus: '0,1,2,3' },
  { own: 8, others: 0, gpus: '', sharedGib: 4 },
];

/** It samples every second, so that a short run gives many samples. Its start, which reads every process, is counted too. */
async function measure({ own, others, gpus, sharedGib = 0 }: (typeof NODES)[number]) {
  const folder = newFolder();
  placeNvidiaSmi(folder, { cards: [{}, {}, {}, {}] });
  const processes = Array.from({ length: sharedGib ? 0 : own + others }, (_, index) =>
    spawn('sleep', ['60'], { stdio: 'ignore', env: { ...process.env, ...(index < own && JOB) } }),
  );
  // Its workers end with their input.
  const forking = `import os, sys\nheld = b"x" * ${sharedGib} * 2**30\nall(os.fork() for _ in range(${own - 1}))\nprint(flush=True)\nsys.stdin.read()`;
  const loader = sharedGib ? spawn('python3', ['-c', forking], { env: { ...process.env, ...JOB } }) : null;
  try {
    if (loader) await once(loader.stdout, 'data');
    const sampler = startSampler(folder, slurmSampling, { ...JOB, SLURM_STEP_GPUS: gpus });
    await delay(SECONDS * 1000);
    const perSample = (await sampler.stop()) / sampler.streams('cpu')[0].samples;
    return {
      'processes on the node': readdirSync('/proc').filter(Number).length,
      "the job's": own,
      'MiB that they share': sharedGib * 1024,
      'MiB charted': Math.round(sampler.streams('cpu')[0].metrics.rssBytes.max / 2 ** 20),
      'GPUs (a stand-in)': sampler.streams('gpu').length,
      'CPU ms per sample': Math.round(perSample * 1000),
      [`% of a core at ${DEFAULT_SECONDS} s (under 1)`]: ((100 * perSample) / DEFAULT_SECONDS).toFixed(2),
    };
  } finally {
    for (const child of processes) child.kill();
    loader?.stdin.end();
    await removeFolder(folder);
  }
}

export default async function run() {
  const rows = [];
  for (const node of NODES) rows.push(await measure(node));
  console.table(rows);
}
