import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LAB, onLab, restartSoon } from '../../lab/slurm';
import { openApp } from '../../support/fixtures';
import { AWAIT_GO } from '../../support/workloads';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

test('the check ticks off every step, and names a folder that cannot be written', async () => {
  const { cli } = await openLab();
  const { ok, steps } = await cli.json('cluster', 'check', 'lab');
  expect([ok, ...steps.map(({ outcome }) => outcome)]).toEqual([true, ...Array(5).fill('passed')]);
  expect(steps[2].detail).toMatch(/^Slurm \d\d\.\d\d/);
  await cli.json('cluster', 'add', 'bad', '--ssh', LAB.host, '--ssh-config', LAB.sshConfig, '--root', '/usr/jobdeck');
  expect(await cli.run('cluster', 'check', 'bad')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/\/usr\/jobdeck.*Permission denied/),
  });
});

test("the form's choices are the cluster's own", async () => {
  const { api } = await openApp({ home: (await openLab()).cli.home });
  const { site } = await api.describeSite({ cluster: 'lab' });
  expect(site).toMatchObject({ accounts: ['biology', 'physics'], gpuModels: ['a100', 'v100'], maxArraySize: 1001 });
  expect(site.partitions.slice(0, 2)).toEqual([
    { name: 'main', isDefault: true, maxSeconds: 172_800, nodes: 2, gpuModels: [] },
    { name: 'gpu', isDefault: false, maxSeconds: 86_400, nodes: 2, gpuModels: ['a100', 'v100'] },
  ]);
});

test('jobs that Jobdeck did not submit are listed whole, with their fields and logs', async () => {
  const { cli, root, jobs, on } = await openLab({
    options: ['--setup', 'export SQUEUE_STATES=PD SQUEUE_PARTITION=high'],
  });
  const [gpu, array, held] = onLab(`cd ${root}
    sbatch --parsable -J 'fit|v2
JobState=FAILED' -p gpu --gres=gpu:a100:2 -t 90 -o o-%j.log -e e-%u-%4j.log --wrap 'echo out; echo err >&2; sleep 99'
    sbatch --parsable -a 1-3 --wrap 'echo task $SLURM_ARRAY_TASK_ID'
    sbatch --parsable -H -p low -N 2 -J "$(printf 'caf\\351')" --wrap true`).split('\n');
  await expect
    .poll(() => jobs('-p', 'gpu_model'))
    .toMatchObject([
      {
        id: gpu,
        name: 'fit|v2\nJobState=FAILED',
        state: 'running',
        partition: 'gpu',
        nodes: ['gpu02'],
        gpus: 2,
        gpuModels: ['a100'],
        timeLimitSeconds: 5400,
        properties: { gpu_model: ['a100'] },
      },
      {
        id: held,
        name: 'caf\uFFFD',
        state: 'held',
        reason: 'JobHeldUser',
        timeLimitSeconds: null,
        nodes: [],
        attempts: 0,
      },
    ]);
  expect((await on('jobs')).stdout.trim().split('\n')).toHaveLength(3);
  expect((await on('logs', gpu)).stdout).toBe('out\n');
  expect((await on('logs', gpu, '--stderr')).stdout).toBe('err\n');
  expect((await on('logs', `${array}_2`)).stdout).toBe('task 2\n');
  expect(await on('logs', array)).toMatchObject({ status: 2, stderr: expect.stringContaining('array of 3 tasks') });
  expect(await on('logs', held)).toMatchObject({ status: 1, stderr: expect.stringContaining('has not started') });
  expect(await jobs('--since', '1h')).toContainEqual(
    expect.objectContaining({ id: array, state: 'completed', tasks: 3 }),
  );

  const { api } = await openApp({ home: cli.home });
  expect(Object.fromEntries(await api.describeJob({ cluster: 'lab', job: gpu }))).toMatchObject({
    JobState: 'RUNNING',
    Account: 'physics',
    WorkDir: root,
  });
});

test.runIf(LAB.host !== LAB.tcshHost)("other users' jobs are listed on request, and cannot be cancelled", async () => {
  const { jobs, on } = await openLab();
  const theirs = onLab('sbatch --parsable -H --wrap true', LAB.tcshHost);
  expect(await jobs()).toEqual([]);
  for (const options of [['-u', 'labtcsh'], ['--all-users']])
    expect(await jobs(...options)).toMatchObject([{ id: theirs, user: 'labtcsh' }]);
  expect(await on('cancel', theirs)).toMatchObject({ status: 1, stderr: expect.stringMatching(/denied/i) });
});

test('resources and directives reach Slurm, and logs go where the script says', async () => {
  const { submit, wait, on, jobs, root } = await openLab();
  const script = `#SBATCH -p main -c 2 -J run-{model}\r\n#SBATCH -o logs/%x.%a.txt\r\necho $SLURM_JOB_PARTITION $SLURM_JOB_ACCOUNT $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE\r\necho $SLURM_SUBMIT_DIR >&2\r\n`;
  const resources = { partition: 'gpu', account: 'biology', gpuModel: '{model}', memory: '1.5G', time: '5m' };
  const { status, runs } = await wait(
    (await submit({ script, resources, workdir: root, parameters: { model: ['v100', 'a100'] } })).id,
  );
  expect(status).toBe(0);
  expect(runs).toMatchObject([{ nodes: ['gpu01'], name: 'run-v100' }, { nodes: ['gpu02'] }]);
  expect(await jobs('-j', runs[1].jobId)).toMatchObject([{ gpus: 1, gpuModels: ['a100'], timeLimitSeconds: 300 }]);
  expect(readFileSync(`${root}/logs/run-a100.1.txt`, 'utf8')).toBe(`gpu biology 2 1536\n${root}\n`);
  expect((await on('logs', runs[1].jobId)).stdout).toBe(`gpu biology 2 1536\n${root}\n`);
});

test("a requeued run keeps both attempts' lines, with Slurm's reason in its errors", async () => {
  const { submit, on, until, wait, go } = await openLab();
  const { id, runs } = await submit({ script: `echo attempt; ${AWAIT_GO}`, repeats: 2 });
  await until(id, ['running', 'running']);
  // The last task keeps the array's own id, which must not stand for its siblings.
  expect((await on('requeue', runs[1].jobId)).status).toBe(0);
  await until(id, ['running', 'pending']);
  restartSoon(runs[1].jobId);
  runs.forEach(go);
  expect((await wait(id)).runs).toMatchObject([
    { state: 'completed', attempts: 1 },
    { state: 'completed', attempts: 2 },
  ]);
  expect((await on('logs', runs[1].jobId)).stdout).toBe('attempt\nattempt\n');
  expect((await on('logs', runs[1].jobId, '--stderr')).stdout).toMatch(/DUE TO JOB REQUEUE/);
});

test('a run past its limit has timed out', async () => {
  const { submit, until, wait } = await openLab();
  const { id, runs } = await submit({ script: 'sleep 600', resources: { time: '10' } });
  await until(id, ['running']);
  // Slurm's shortest limit is a minute. Moving the end forward has the same effect sooner.
  onLab(`scontrol update JobId=${runs[0].jobId} EndTime=now+2`);
  expect(await wait(id)).toMatchObject({ status: 1, counts: { timeout: 1 } });
});

test('one node needs no step, and a Slurm whose steps cannot overlap gets none', async () => {
  const lab = await openWatchedLab();
  lab.fault('srun', '[ "$1" != --version ] || exec echo slurm 21.08.8\nreal "$@"');
  const { id } = await lab.submit({
    script: `#!/bin/sh\nsleep 1; srun -N1 -n1 printenv SLURM_STEP_ID; sleep {pause}`,
    table: [
      { nodes: '1', pause: '0' },
      { nodes: '2', pause: '6' },
    ],
    resources: { nodes: '{nodes}' },
  });
  const { runs } = await lab.wait(id);
  expect(runs.map(({ directory }) => readFileSync(`${directory}/stdout.log`, 'utf8'))).toEqual(['0\n', '0\n']);
  expect((await lab.cli.json('telemetry', '-c', 'lab', '--job', runs[1].jobId)).notes).toEqual([
    expect.stringContaining('Only 1 of 2 nodes'),
  ]);
});
