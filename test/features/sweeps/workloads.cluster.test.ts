import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CONDA_PREFIX, hasCondaPrograms } from '../../../scripts/tools.js';
import { onLab, restartSoon } from '../../lab/slurm';
import { writeIn } from '../../support/fixtures';
import { openLab } from '../../support/slurm-profile';
import { workloadSuite } from '../../support/workload-suite';
import { AWAIT_GO } from '../../support/workloads';

workloadSuite(openLab);

const STARTS = 'echo {index} >>{data_dir}starts';
const startsOf = ({ directory }) => readFileSync(`${directory}/data/starts`, 'utf8').trim().split('\n').join(' ');

test('a packed job that is requeued or preempted for good loses only the run under way', async () => {
  const { submit, until, wait, go } = await openLab();
  const script = `${STARTS}; case {index} in 1 | 2) ${AWAIT_GO} ;; esac`;
  const sweep = await submit({ script, repeats: 4, pack: 4, resources: { partition: 'low', extra: '-w cpu01' } });
  const [{ jobId }] = sweep.runs;
  await until(sweep.id, ['completed', 'running', 'pending', 'pending']);
  onLab(`scontrol requeue ${jobId}`);
  restartSoon(jobId);
  go(sweep.runs[1]);
  await until(sweep.id, ['completed', 'completed', 'running', 'pending']);
  onLab(`scontrol update JobId=${jobId} Requeue=0; sbatch -t 1 -o /dev/null -p high -w cpu01 --exclusive --wrap true`);
  expect((await wait(sweep.id)).runs.map(({ state }) => state)).toEqual([
    'completed',
    'completed',
    'preempted',
    'completed',
  ]);
  expect(startsOf(sweep)).toBe('0 1 1 2 3');
});

test('runs that go at once have a GPU each', async () => {
  const { submit, wait } = await openLab();
  const script =
    'touch {data_dir}gpu$CUDA_VISIBLE_DEVICES; until [ "$(ls {data_dir})" = "$(printf "gpu0\\ngpu1")" ]; do sleep 0.2; done';
  const resources = { partition: 'gpu', gpus: 1, time: '30s' };
  expect(
    (await wait((await submit({ script, repeats: 2, resources, pack: { runs: 2, parallel: 2 } })).id)).status,
  ).toBe(0);
});

// A process in a chroot may not make the user namespace that Apptainer needs.
test.runIf(hasCondaPrograms() && !process.env.SLURM_LAB_ROOT)(
  'a container has its folders, GPUs, signals and samples, and its image is pulled once',
  async () => {
    const { cli, submit, wait, until, root } = await openLab();
    const image = `${cli.home}/image`;
    mkdirSync(`${image}/bin`, { recursive: true });
    cpSync('/bin/busybox', `${image}/bin/busybox`);
    for (const name of ['sh', 'cat', 'sleep']) symlinkSync('busybox', `${image}/bin/${name}`);
    writeIn(image, 'release', 'inside\n');
    execFileSync('apptainer', ['--quiet', 'build', `${root}/image.sif`, image], {
      env: { PATH: `${CONDA_PREFIX}/bin:${process.env.PATH}`, HOME: cli.home },
    });
    // No registry can be reached, and only root may mount an image here. The rest is the real Apptainer.
    const standIn = `#!/bin/sh
echo "$*" >>${root}/calls
[ "$1" != pull ] || { sleep 1; exec cp ${root}/image.sif "$3"; }
shift 2
PATH=${CONDA_PREFIX}/bin:$PATH exec apptainer --quiet exec --unsquash "$@"`;
    chmodSync(writeIn(root, 'apptainer', standIn), 0o755);
    const definition = { setup: `PATH=${root}:$PATH`, container: 'docker://registry.example/box:1' };
    const { id, runs } = await submit({
      ...definition,
      script: `trap 'echo told >>seen; exit 0' USR1; echo $(cat /release) {index} $CUDA_VISIBLE_DEVICES >seen; while :; do sleep 1; done`,
      repeats: 2,
      resources: { partition: 'gpu', gpus: '{index}' },
      telemetry: { intervalSeconds: 1 },
    });

    await until(id, ['running', 'running']);
    const seen = () => runs.map(({ directory }) => readFileSync(`${directory}/seen`, 'utf8'));
    await expect.poll(seen).toEqual(['inside 0\n', 'inside 1 0\n']);
    await expect
      .poll(async () => (await cli.json('telemetry', '--job', runs[0].jobId)).streams[0]?.metrics.rssBytes?.max)
      .toBeGreaterThan(0);
    onLab(`scancel --batch --signal=USR1 ${runs.map(({ jobId }) => jobId).join(' ')}`);
    const digest = `sha256:${execFileSync('sha256sum', [`${root}/image.sif`], { encoding: 'utf8' }).slice(0, 64)}`;
    expect((await wait(id)).runs).toMatchObject(Array(2).fill({ state: 'completed', image: digest }));
    expect(seen()).toEqual(['inside 0\ntold\n', 'inside 1 0\ntold\n']);

    const failing = await submit({ ...definition, script: 'exit 5' });
    expect((await wait(failing.id)).runs).toMatchObject([{ state: 'failed', exitCode: 5 }]);
    expect(
      readFileSync(`${root}/calls`, 'utf8')
        .match(/^pull|--nv/gm)
        ?.sort(),
    ).toEqual(['--nv', 'pull']);
  },
);
