import { expect, onTestFinished, test } from 'vitest';
import { unpackJobs, type Job } from '../../../src-main/contract/jobs';
import { asSlurmAdmin } from '../../lab/admin';
import { onLab, slurmRelease } from '../../lab/slurm';
import { openApp } from '../../support/fixtures';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

test('real reasons for waiting and failing are put in words', async () => {
  const { cli, root, on } = await openLab();
  const sbatch = (options: string) => onLab(`cd ${root}; sbatch --parsable ${options}`);
  const explained = (id: string) => expect.poll(async () => (await cli.json('explain', '-c', 'lab', id)).explanation);
  // From 23.02 Slurm makes the folder, where it may.
  const missing = slurmRelease() < 23.02 ? `${root}/missing` : '/missing';
  const lost = sbatch(`-o ${missing.replace(`${root}/`, '')}/out.txt --wrap true`);
  await explained(lost).toMatchObject({ summary: expect.stringContaining(`${missing}, does not exist`) });
  onLab(`cd ${root}; mkdir -m 500 frozen; mkdir private`);
  const unwritable = sbatch('-o frozen/out.txt -e errors.txt --wrap true');
  const hidden = sbatch('-o private/out.txt --no-requeue --wrap true');
  await explained(unwritable).toMatchObject({ summary: expect.stringContaining(`may not write to ${root}/frozen.`) });
  await expect.poll(() => onLab(`squeue -h -t all -j ${hidden} -o %T`)).toBe('COMPLETED');
  onLab(`chmod 0 ${root}/private`);
  const { stderr } = await on('logs', hidden);
  onLab(`chmod 700 ${root}/private`);
  expect(stderr).toMatch(/You may not read .*out.txt.*private is closed to you/s);
  expect(await cli.json('jobs', '-c', 'lab', '-j', hidden)).toMatchObject([{ refusedActions: ['requeue'] }]);
  expect((await on('requeue', hidden)).stderr).toMatch(/may not be requeued/);
  const tooLong = sbatch('-t 30-0 --wrap true');
  sbatch(`-N 2 --exclusive -t 5 --wrap 'sleep 99'`);
  const behind = sbatch('-N 2 --exclusive -t 5 --wrap true');
  await explained(tooLong).toMatchObject({
    isStuck: true,
    summary: expect.stringContaining('longer than its partition allows. The partition main allows 2-00:00:00.'),
  });
  await explained(behind).toMatchObject({
    isStuck: false,
    summary: expect.stringMatching(/ahead of it|next in line/),
    priority: expect.arrayContaining([{ name: expect.any(String), points: expect.any(Number) }]),
  });
});

test('a job that waits is told the limit, the time or the job, and whether it can ever start', async () => {
  const user = onLab('id -un');
  // Registered first, so that it runs after the jobs have gone.
  onTestFinished(
    () =>
      void asSlurmAdmin(`sacctmgr -i delete user ${user} Account=team; sacctmgr -i delete account team
sacctmgr -i delete account faculty; sacctmgr -i delete qos small`),
  );
  asSlurmAdmin(`sacctmgr -i add account faculty Cluster=lab GrpTRES=cpu=8,mem=4G,gres/gpu=1 MaxWall=50
sacctmgr -i add account team Cluster=lab Parent=faculty GrpTRES=node=1
sacctmgr -i add qos small MaxTRESPerUser=cpu=4 MaxJobsPerUser=1
sacctmgr -i add user ${user} Account=team Cluster=lab QOS=normal,small DefaultQOS=normal`);
  const { cli, jobs } = await openLab();
  const sbatch = (options: string) =>
    onLab(`sbatch --parsable -t 5 --mem 10 -o /dev/null ${options} --wrap 'sleep 99'`);
  await expect.poll(() => onLab('sbatch --test-only -A team -q small -t 5 --wrap true 2>&1 || :')).toMatch(/to start/);
  const first = sbatch('-A team -q small -c 3');
  await expect.poll(() => onLab(`squeue -h -j ${first} -o %T`)).toBe('RUNNING');
  const later = sbatch('-b 2040-06-01T12:00');
  const cases: [options: string, isStuck: boolean, words: string][] = [
    [
      '-A team -c 12',
      true,
      'It asks for 12 CPUs, and the parent account faculty allows 8 CPUs for all users together.',
    ],
    ['-A team --mem 8G', true, '8 GiB of memory, and the parent account faculty allows 4 GiB of memory'],
    ['-A team -p gpu --gres gpu:2', true, '2 GPUs, and the parent account faculty allows 1 GPU'],
    ['-A team -N 2', true, '2 nodes, and the account team allows 1 node'],
    ['-A team -t 100', true, '1:40:00, and the parent account faculty allows 50 minutes per job'],
    ['-A team -c 6', false, 'at once: the parent account faculty allows 8 CPUs'],
    ['-A team -q small', false, 'the QOS small allows 1 running job per user'],
    [`-d afterok:${later},afterany:${first}`, false, `job ${later} to complete, and for job ${first} to end.`],
  ];
  const ids = cases.map(([options]) => sbatch(options));
  const explained = (id: string) => expect.poll(async () => (await cli.json('explain', '-c', 'lab', id)).explanation);
  for (const [index, [, isStuck, words]] of cases.entries())
    await explained(ids[index]).toMatchObject({ isStuck, summary: expect.stringContaining(words) });
  await explained(later).toMatchObject({ summary: expect.stringMatching(/^It may not start before 2040-0[56]-/) });
  const stuck = (await jobs()).filter(({ isStuck }) => isStuck).map(({ id }) => id);
  expect(stuck).toEqual(ids.filter((_, index) => cases[index][1]));

  await explained(sbatch('-A team -q small -c 6')).toMatchObject({
    isStuck: true,
    summary: 'It asks for 6 CPUs, and the QOS small allows 4 CPUs per user.',
  });
});

test('a waiting job or array is changed, and one that has started or belongs to a sweep is guarded', async () => {
  const { on, jobs, submit } = await openLab();
  const array = onLab('sbatch --parsable -H -a 0-2 -t 10 -o /dev/null --wrap true');
  expect(await on('edit', array, '--time', '1h30m', '--partition', 'low', '--name', 'a "b" $c')).toMatchObject({
    status: 0,
  });
  await on('edit', `${array}_1`, '--time', '7');
  expect(await jobs('--expand')).toMatchObject(
    [5400, 420, 5400].map((timeLimitSeconds) => ({ timeLimitSeconds, partition: 'low', name: 'a "b" $c' })),
  );
  expect((await on('edit', array, '--partition', 'nowhere')).stderr).toMatch(/Invalid partition/);
  const { runs } = await submit({ script: 'true', resources: { extra: '--hold' } });
  expect(await on('edit', runs[0].jobId, '--name', 'x')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/its sweep/),
  });
  await on('cancel', array);
  expect((await on('edit', `${array}_1`, '--time', '7')).stderr).toMatch(/only a waiting job/);
});

test('a heterogeneous job is listed by its parts, and acted on as one', async () => {
  const { on, jobs } = await openLab();
  const id = onLab(
    `sbatch --parsable -b now+1day -o /dev/null --wrap true -c 2 : -b now+1day -p gpu --gres gpu:a100:1`,
  );
  expect(await jobs()).toMatchObject([
    { id: `${id}+0`, cpus: 2 },
    { id: `${id}+1`, gpuModels: ['a100'] },
  ]);
  expect(await on('hold', `${id}+0`, `${id}+1`)).toMatchObject({ status: 0 });
  expect(await jobs()).toMatchObject([{ state: 'held' }, { state: 'held' }]);
  expect(await on('release', id)).toMatchObject({ status: 0 });
  expect(await on('cancel', `${id}+1`)).toMatchObject({ status: 0 });
  expect(await jobs()).toEqual([]);
});

test('a refresh takes the same commands for 3 jobs as for 3,000, and passes on only what changed', async () => {
  const { cli, calls } = await openWatchedLab();
  const { app, api } = await openApp({ home: cli.home });
  let changed: Job[] = [];
  app.subscribe((event) => event.type === 'jobs' && (changed = unpackJobs(event.update.changed)));
  const refresh = async () => {
    const before = calls().length;
    await api.refresh({ cluster: 'lab' });
    return { commands: calls().slice(before), changed: changed.length };
  };
  await refresh();
  const queue = (last: number) =>
    `id=$(sbatch --parsable -b now+1day -a 0-${last} -o /dev/null --wrap true); scontrol update "jobid=\${id}_[0-${last - 1}]" nice=1; echo $id`;
  const first = onLab(queue(2));
  expect(await refresh()).toEqual({ commands: ['squeue'], changed: 3 });
  onLab([998, 998, 998].map(queue).join('\n'));
  expect(await refresh()).toMatchObject({ commands: ['squeue'] });
  expect(unpackJobs((await api.watchJobs({ cluster: 'lab' })).jobs).filter(({ ended }) => !ended)).toHaveLength(3000);
  // Slurm gives each job its reason a moment after it is queued.
  await expect.poll(() => onLab('squeue --me -h -r -t PD -o %r | sort -u')).toBe('BeginTime');
  await expect.poll(refresh).toEqual({ commands: ['squeue'], changed: 0 });
  onLab(`scontrol update jobid=${first}_0 name=other`);
  expect(await refresh()).toEqual({ commands: ['squeue'], changed: 1 });
});
