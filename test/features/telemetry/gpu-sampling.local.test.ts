import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { which } from '../../../scripts/tools.js';
import { findingsIn, makeTelemetry } from '../../../src-main/contract/telemetry';
import { oarSampling } from '../../../src-main/schedulers/oar/sampling';
import { slurmSampling } from '../../../src-main/schedulers/slurm/sampling';
import { instanceOf, placeAmdSmi, placeNvidiaSmi, uuidOf, type NvidiaSetup } from '../../lab/gpu-tools';
import { writeIn } from '../../support/fixtures';
import { startSampler } from '../../support/sampler';
import { newFolder, removeFolder } from '../../support/scratch';

const GIB = 2 ** 30;
const FOUR = { cards: [{}, {}, {}, {}] };
const cleanups: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

describe.runIf(process.platform === 'linux').concurrent.each(['gawk', 'mawk', 'original-awk', 'busybox'].filter(which))(
  'with %s',
  (awk) => {
    function folderWith(setup: NvidiaSetup | null) {
      const folder = newFolder();
      cleanups.push(() => removeFolder(folder));
      symlinkSync(which(awk), `${folder}/awk`);
      if (setup) placeNvidiaSmi(folder, setup);
      return folder;
    }
    const onSlurm = (allocated: string, visible: string) => ({
      SLURM_JOB_ID: '1',
      SLURM_STEP_GPUS: allocated,
      CUDA_VISIBLE_DEVICES: visible,
    });
    function start(folder: string, env: NodeJS.ProcessEnv, hooks = slurmSampling) {
      const sampler = startSampler(folder, hooks, env);
      cleanups.push(sampler.stop);
      const until = (kind: 'cpu' | 'gpu', samples: number) =>
        vi.waitUntil(() => sampler.streams(kind)[0]?.samples >= samples, { timeout: 45_000, interval: 200 });
      return { ...sampler, until };
    }
    async function gpusOf(folder: string, env: NodeJS.ProcessEnv, hooks = slurmSampling) {
      const sampler = start(folder, env, hooks);
      await sampler.until('gpu', 2);
      await sampler.stop();
      return sampler.streams('gpu');
    }

    test.each([
      ['numbers of the whole node', FOUR, onSlurm('1,3', '1,3'), ['1', '3']],
      ['a cgroup that numbers them from 0', { cards: [{}, {}] }, onSlurm('2,3', '2,3'), ['0', '1']],
      ['UUIDs, whole or cut', FOUR, onSlurm('0,2', `${uuidOf(0)},${uuidOf(2).slice(0, 12)}`), ['0', '2']],
      ['a MIG instance by its old name', FOUR, onSlurm('9', `MIG-${uuidOf(3)}/1/0`), ['3']],
    ])("other jobs' GPUs are left out: %s", async (_, setup, env, expected) => {
      const streams = await gpusOf(folderWith(setup), env);
      expect(streams.map(({ gpu }) => gpu)).toEqual(expected);
      expect(Object.keys(streams[0].metrics)).toHaveLength(7);
      expect(streams[0].energyJoules).toBeCloseTo(streams[0].metrics.powerWatts.max * streams[0].durationSeconds);
    });

    test('utilisation [N/A] with 2048 MiB: memory is plotted, and the GPU is not called idle', async () => {
      const cards = [{ isMig: true }, { isMig: true, values: { 'memory.used': '2048 MiB' } }];
      const streams = await gpusOf(folderWith({ cards }), onSlurm('5', instanceOf(1)));
      expect(streams).toMatchObject([
        {
          gpu: '1',
          metrics: { gpuMemoryUsedBytes: { max: 2 * GIB } },
          unavailable: ['gpuPercent', 'gpuMemoryBusyPercent'],
        },
      ]);
      expect(findingsIn(makeTelemetry({ streams: [{ ...streams[0], durationSeconds: 600 }] }))).toEqual([]);
    });

    test('a field that the driver lacks costs only its own metric', async () => {
      const [stream] = await gpusOf(folderWith({ ...FOUR, lacks: ['temperature.memory'] }), onSlurm('2', '2'));
      expect([stream.gpu, stream.unavailable]).toEqual(['2', ['gpuMemoryCelsius']]);
    });

    test('a job without GPUs never asks, whatever its login exported', async () => {
      const folder = folderWith({ ...FOUR, fault: 'touch "$0.called"' });
      await start(folder, onSlurm('', '0')).until('cpu', 2);
      expect(existsSync(`${folder}/nvidia-smi.called`)).toBe(false);
    });

    test('a tool that fails leaves a gap, and one that hangs holds up nothing and is ended', async () => {
      const fault = '[ ! -e "$0.fails" ] || exit 15\n[ ! -e "$0.hangs" ] || { echo $$ >>"$0.hung"; exec sleep 99; }';
      const folder = folderWith({ ...FOUR, fault });
      const sampler = start(folder, onSlurm('0', '0'));
      const goOn = (kind: 'cpu' | 'gpu', more: number) =>
        sampler.until(kind, (sampler.streams(kind)[0]?.samples ?? 0) + more);
      await goOn('gpu', 1);
      writeIn(folder, 'nvidia-smi.fails', '');
      await goOn('cpu', 2);
      rmSync(`${folder}/nvidia-smi.fails`);
      await goOn('gpu', 1);
      expect(sampler.streams('gpu')[0].metrics.gpuPercent.points.map(([, value]) => value)).toContain(null);
      writeIn(folder, 'nvidia-smi.hangs', '');
      await goOn('cpu', 3);
      await sampler.stop();
      const hung = readFileSync(`${folder}/nvidia-smi.hung`, 'utf8').trim().split('\n');
      expect(hung).toHaveLength(1);
      const isAlive = () => existsSync(`/proc/${hung[0]}`) && readFileSync(`/proc/${hung[0]}/cmdline`).length > 0;
      await vi.waitUntil(() => !isAlive(), { timeout: 45_000 });
    });

    test('amd-smi is read by the names of its columns, past a nvidia-smi without a driver', async () => {
      const folder = folderWith({ ...FOUR, fault: 'echo NVIDIA-SMI has failed; exit 9' });
      placeAmdSmi(folder);
      const streams = await gpusOf(folder, { ...onSlurm('2,5', ''), ROCR_VISIBLE_DEVICES: '2,5' });
      expect(streams).toMatchObject([
        { gpu: '2', unavailable: [], metrics: { gpuPercent: { max: 0 }, gpuMemoryUsedBytes: { max: 2 * GIB } } },
        { gpu: '5', metrics: { gpuMemoryFreeBytes: { max: 11 * GIB } } },
      ]);
      expect(streams[0].metrics.powerWatts.max).toBeGreaterThan(200);
    });

    test("on OAR they are those of the job's resources on this host", async () => {
      const folder = folderWith(FOUR);
      const resource = (host: string, device: string) =>
        `gpu = '17' , network_address = '${host}' , gpudevice = '${device}'\n`;
      const file = writeIn(
        folder,
        'resources',
        resource('n0', '0') + resource('n1', '2').repeat(2) + resource('n1', '/dev/nvidia3'),
      );
      const streams = await gpusOf(folder, { OAR_JOB_ID: '1', OAR_RESOURCE_PROPERTIES_FILE: file }, oarSampling);
      expect(streams.map(({ gpu }) => gpu)).toEqual(['2', '3']);
    });

    test('where nothing allocates them, they are those that the job computes on or names', async () => {
      const folder = folderWith(FOUR);
      const [computing, naming] = [{}, { CUDA_VISIBLE_DEVICES: '3' }].map((env) =>
        spawn('sleep', ['99'], { env: { PATH: process.env.PATH, JOBDECK_MARK: folder, ...env } }),
      );
      cleanups.push(() => computing.kill() && naming.kill());
      writeIn(folder, 'nvidia-users', `${process.pid}, ${uuidOf(0)}\n${computing.pid}, ${uuidOf(1)}\n`);
      const streams = await gpusOf(folder, { JOBDECK_MARK: folder }, { onNode: '' });
      expect(streams.map(({ gpu }) => gpu)).toEqual(['1', '3']);
    });
  },
);
