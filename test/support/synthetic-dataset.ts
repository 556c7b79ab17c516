// Synthetic data in the layout of the MIT Supercloud Dataset, which cannot be redistributed. No value comes from it.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { State } from '../../src-main/contract/jobs';

const LOG_HEADER =
  'id_job,id_array_job,id_array_task,id_user,kill_requid,nodes_alloc,nodelist,cpus_req,derived_ec,exit_code,gres_used,array_max_tasks,array_task_pending,constraints,flags,mem_req,partition,priority,state,timelimit,time_submit,time_eligible,time_start,time_end,time_suspended,track_steps,tres_alloc,tres_req,job_type';
const CPU_COLUMNS = 'EpochTime,CPUFrequency,CPUTime,CPUUtilization,RSS,VMSize,Pages,ReadMB,WriteMB'.split(',');
const GPU_HEADER =
  'timestamp,gpu_index,utilization_gpu_pct,utilization_memory_pct,memory_free_MiB,memory_used_MiB,temperature_gpu,temperature_memory,power_draw_W,pcie_link_width_current';
const NODE_HEADER = 'Node,Time,UserPIDCount,FSlatency,LoadAvg,MemoryFreeInactiveKB,LustreRPCTotals';
export const NEW_YEAR = Date.UTC(2021, 0, 1) / 1000;
const SUMMER_TIME = Date.UTC(2021, 2, 14, 7) / 1000;
export const NODES = Array.from({ length: 48 }, (_, index) => `r${4858666 + (index >> 3) * 7919}-n${830961 + index}`);

/** What a job really was, before the log encodes it. */
export interface SyntheticJob {
  id: string;
  user: string;
  arrayIndex: string | null;
  state: State;
  stateCode: number;
  waitStatus: number;
  submittedAt: number;
  /** Null if it never started. */
  waitSeconds: number | null;
  runSeconds: number;
  nodes: string[];
  cpus: number;
  gpus: number;
  gpuTres: number;
  memoryMiB: number;
  isPerCpu: boolean;
  label: string | null;
}

const OUTCOMES: [State, code: number, waitStatus: number, weight: number][] = [
  ['completed', 3, 0, 70],
  ['cancelled', 4, 15, 14],
  ['failed', 5, 256, 7],
  ['timeout', 6, 0, 4],
  ['out-of-memory', 11, 253, 3],
  ['node-failed', 7, 256, 1],
  ['pending', 1024, 0, 1],
];
const DRAWS = OUTCOMES.flatMap((outcome) => Array<typeof outcome>(outcome[3]).fill(outcome));

const seeded = (seed: number) => () => (seed = (seed * 48271) % 2147483647) / 2147483647;

/** The same jobs each time. */
export function syntheticJobs(count: number): SyntheticJob[] {
  const random = seeded(20_211);
  const pick = <T>(choices: T[]) => choices[Math.floor(random() * choices.length)];
  return Array.from({ length: count }, (_, index) => {
    const [state, stateCode, waitStatus] = pick(DRAWS);
    const hasStarted = state !== 'pending' && (state !== 'cancelled' || random() < 0.7);
    const [width, first] = [pick([1, 1, 1, 1, 1, 2, 2, 4]), Math.floor(random() * (NODES.length - 4))];
    const gpus = random() < 0.25 ? width * pick([1, 2]) : 0;
    const isPerCpu = random() < 0.85;
    return {
      // Unordered, of 9 to 14 digits, and unique by their end.
      id: `${Math.floor(10 ** (2 + random() * 6))}${String(index).padStart(6, '0')}`,
      user: String(10_000_000_019 + Math.floor(random() ** 2 * 300) * 7_654_321_987),
      arrayIndex: index % 7 === 6 ? String(index % 50) : null,
      state,
      stateCode,
      waitStatus,
      submittedAt: NEW_YEAR + Math.floor((index / count) * 270 * 86400),
      waitSeconds: hasStarted ? Math.floor(10 ** (random() ** 2 * 5.2)) - 1 : null,
      runSeconds: Math.floor(10 ** ((random() + random() + random()) * 2.05)),
      nodes: NODES.slice(first, first + width),
      cpus: width * pick([1, 4, 20, 40]),
      gpus,
      gpuTres: pick([1001, 1002, 1002]),
      // These sizes hold the digits of the GPUs' TRES ids, to mislead a search for them.
      memoryMiB: isPerCpu ? pick([4000, 8500, 1002]) : pick([10_010, 170_000]),
      isPerCpu,
      label: gpus > 0 && random() < 0.3 ? pick(['resnet50', 'vgg16', 'bert-base-uncased', 'U3-32']) : null,
    };
  });
}

export const memoryPerNode = (job: SyntheticJob) => job.memoryMiB * (job.isPerCpu ? job.cpus / job.nodes.length : 1);
export const startOf = (job: SyntheticJob) => job.submittedAt + (job.waitSeconds ?? 0);

function logRow(job: SyntheticJob): string {
  const { nodes, cpus, gpus, submittedAt } = job;
  const ran = job.waitSeconds !== null;
  const others = `1=${cpus},2=${memoryPerNode(job) * nodes.length},4=${nodes.length},5=${cpus}`;
  const gpu = `${job.gpuTres}=${gpus}`;
  const tres = `"${gpus === 0 ? others : job.gpuTres === 1001 ? `${gpu},${others}` : `${others},${gpu}`}"`;
  const list = `[${(ran ? nodes : []).map((node) => `'${node}'`).join(', ')}]`;
  // Slurm gives a job that is cancelled while it waits a start, equal to its end.
  const [start, end] = ran
    ? [startOf(job), startOf(job) + job.runSeconds]
    : Array(2).fill(job.state === 'pending' ? 0 : submittedAt + 60);
  return [
    ...[job.id, 41161693674, job.arrayIndex ?? 4294967294, job.user, 51671871839, ran ? nodes.length : 0],
    ...[list.includes(',') ? `"${list}"` : list, cpus, 0, job.waitStatus, '', 0, 0, gpus ? 'xeon-g6' : '\\N', 4],
    ...[BigInt(job.memoryMiB) + (job.isPerCpu ? 1n << 63n : 0n), gpus ? 'gaia' : 'normal', 10_003, job.stateCode],
    ...[job.runSeconds > 43_200 ? 4294967295 : 720, submittedAt, submittedAt, start, end, 0, 0],
    ...[ran ? tres : '', tres, job.runSeconds % 3 ? 'OTHER' : 'LLSUB:BATCH'],
  ].join();
}

const table = (header: string, rows: string[]) => `${[header, ...rows].join('\n')}\n`;
export const logText = (jobs: SyntheticJob[]) => table(LOG_HEADER, jobs.map(logRow));

function writeInto(folder: string, name: string, content: string | Buffer) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

/** The log, the labels and the TRES mapping. */
export function writeTables(folder: string, jobs: SyntheticJob[]) {
  writeInto(folder, 'slurm-log.csv', logText(jobs));
  const labelled = jobs.flatMap(({ id, label }) => (label ? `${id},${label}` : []));
  writeInto(folder, 'labelled_jobids.csv', table('id_job,model', labelled));
  const tres = ['1,cpu', '2,mem', '3,energy', '4,node', '5,billing', '1001,gpu:tesla', '1002,gpu:volta'];
  writeInto(folder, 'tres-mapping.txt', table('tres_id,resource_type', tres));
}

const subfolderOf = (job: SyntheticJob) => `00${job.id.slice(-2)}`;
export const cpuPath = (job: SyntheticJob, kind: string) => `cpu/${subfolderOf(job)}/${job.id}-${kind}.csv`;
export const gpuPath = (job: SyntheticJob, node: string) => `gpu/${subfolderOf(job)}/${job.id}-${node}.csv`;

/** Writes a job's series and summary, with `batch` last. Gives each step's CPU use. */
export function writeCpuFiles(folder: string, job: SyntheticJob): Record<string, number[]> {
  const random = seeded(job.runSeconds);
  const cores = { '-1': 0, '10': 1, '2': job.cpus / 2, batch: 1 };
  const steps = Object.entries(cores).map(([step, busy]) => {
    const samples = Array.from({ length: Math.floor(job.runSeconds / 10) + 1 }, (_, index) => {
      const percent = index === 0 ? 0 : Math.round(busy * (80 + random() * 20));
      const rss = 2000 + Math.round(busy * 400_000 * (1 - 0.9 ** index));
      return [startOf(job) + index * 10, 2500, percent / 10, percent, rss, rss * 3, index * 2, busy * (index % 7), 0];
    });
    return { step, stream: `${step},${job.nodes[0]},0`, samples };
  });
  const series = steps.flatMap(({ stream, samples }) => samples.map((row, index) => `${stream},${index * 10},${row}`));
  const summary = steps.map(({ stream, samples }) => {
    const figures = CPU_COLUMNS.flatMap((_, column) => {
      const values = samples.map((row) => row[column]);
      const sum = values.reduce((total, value) => total + value);
      return [Math.min(...values), Math.max(...values), sum, sum / values.length];
    });
    return `${stream},${(samples.length - 1) * 10},${figures}`;
  });
  const header = (names: string[]) => `Step,Node,Series,ElapsedTime,${names}`;
  const summed = CPU_COLUMNS.flatMap((name) => ['Min', 'Max', 'Sum', 'Avg'].map((figure) => `${figure}_${name}`));
  writeInto(folder, cpuPath(job, 'timeseries'), table(header(CPU_COLUMNS), series));
  writeInto(folder, cpuPath(job, 'summary'), table(header(summed), summary));
  return Object.fromEntries(steps.map(({ step, samples }) => [step, samples.map((row) => row[3])]));
}

export const SPIKE = { seconds: 100, watts: 299 };

/** Writes a file per node, each GPU with one spike of power. Stamps are New York's clock, unless `behind` says otherwise. */
export function writeGpuFiles(folder: string, job: SyntheticJob, behind?: number) {
  const random = seeded(job.runSeconds);
  const origin = startOf(job) - (behind ?? (startOf(job) < SUMMER_TIME ? 5 : 4) * 3600);
  for (const node of job.nodes) {
    const rows = [];
    for (let seconds = 2; seconds < job.runSeconds; seconds += 0.5)
      for (let gpu = 0; gpu < job.gpus / job.nodes.length; gpu += 1) {
        const percent = Math.round(seconds % 120 < 10 ? random() * 9 : 88 - gpu * 35 + random() * 8);
        const [used, watts] = [Math.min(20_000, seconds * 800), seconds === SPIKE.seconds ? SPIKE.watts : 40 + percent];
        const heat = 35 + Math.round(percent / 3);
        rows.push(
          [origin + seconds, gpu, percent, percent >> 1, 32_510 - used, used, heat, heat - 3, watts, 16].join(),
        );
      }
    writeInto(folder, gpuPath(job, node), table(GPU_HEADER, rows));
  }
}

/** Node data every five minutes from the new year, with an outage in the middle. Gives each node's loads. */
function writeNodeData(folder: string, nodes: string[], rounds: number): Record<string, number[]> {
  const random = seeded(rounds);
  const loads = Object.fromEntries(nodes.map((node) => [node, [] as number[]]));
  writeInto(folder, 'node-data.csv', `${NODE_HEADER}\n`);
  for (let round = 0; round < rounds; round += 1) {
    const time = NEW_YEAR + (round + (round < rounds / 2 ? 0 : 48)) * 300;
    const rows = nodes.map((node, index) => {
      const load = Math.round((20 + 18 * Math.sin(round / 45 + index) + random() * 2) * 100) / 100;
      loads[node].push(load);
      const users = load > 20 ? '1002:12|77:30|' : '1002:12|';
      return `${node},${time},${users},${random().toFixed(3)},${load},${Math.round(370 - load * 6)},${round % 90}\n`;
    });
    appendFileSync(join(folder, 'node-data.csv'), rows.join(''));
  }
  return loads;
}

/** A small whole dataset. Its first three jobs have files, and each one's id begins with the id of the one before. */
export function writeSyntheticDataset(folder: string, count: number) {
  const jobs = syntheticJobs(count);
  const ran = { state: 'completed', stateCode: 3, waitStatus: 0, waitSeconds: 40, isPerCpu: true } as const;
  const shared = { ...ran, memoryMiB: 8500, gpuTres: 1002, nodes: NODES.slice(0, 1), cpus: 20 };
  const winter = { id: '123456789012', nodes: NODES.slice(0, 2), cpus: 40, gpus: 4, runSeconds: 900, label: 'vgg16' };
  Object.assign(jobs[0], shared, winter);
  Object.assign(jobs[1], shared, { id: '1234567890123', gpus: 1, runSeconds: 600, submittedAt: SUMMER_TIME + 86400 });
  Object.assign(jobs[2], shared, { id: '12345678901234', gpus: 0, runSeconds: 700, label: null });
  writeTables(folder, jobs);
  const cpuUse = jobs.slice(0, 3).map((job) => writeCpuFiles(folder, job));
  for (const job of jobs.slice(0, 2)) writeGpuFiles(folder, job);
  return { jobs, cpuUse, loads: writeNodeData(folder, NODES.slice(0, 6), 1200) };
}
