import { expect, test } from 'vitest';
import { unpackJobs, type Job } from '../../../src-main/contract/jobs';
import { onLab, slurmRelease } from '../../lab/slurm';
import { openApp } from '../../support/fixtures';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

test('real reasons for waiting and failing are put in words', async () => {
  const { cli, root } = await openLab();
  const sbatch = (options: string) => onLab(`cd ${root}; sbatch --parsable ${options}`);
  const explained = (id: string) => expect.poll(async () => (await cli.json('explain', '-c', 'lab', id)).explanation);
  // From 23.02 Slurm makes the folder, where it may.
  const missing = slurmRelease() < 23.02 ? `${root}/missing` : '/missing';
  const lost = sbatch(`-o ${missing.replace(`${root}/`, '')}/out.txt --wrap true`);
  await explained(lost).toMatchObject({ summary: expect.stringContaining(`${missing}, does not exist`) });
  const tooLong = sbatch('-t 30-0 --wrap true');
  sbatch(`-N 2 --exclusive -t 5 --wrap 'sleep 99'`);
  const behind = sbatch('-N 2 --exclusive -t 5 --wrap true');
  await explained(tooLong).toMatchObject({
    isStuck: true,
    summary: expect.stringContaining('longer than its partition allows'),
  });
  await explained(behind).toMatchObject({
    isStuck: false,
    summary: expect.stringMatching(/ahead of it|next in line/),
    priority: expect.arrayContaining([{ name: expect.any(String), points: expect.any(Number) }]),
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
