import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onLab, restartSoon } from '../../lab/slurm';
import { openApp } from '../../support/fixtures';
import { openWatchedLab } from '../../support/slurm-profile';

const waitFor = (id: string, state: string) =>
  onLab(`until [ "$(squeue -h -t all -j ${id} -o %T)" = ${state} ]; do sleep 0.2; done`);

test('a requeued job has both attempts, a second look asks only for what is new, and it all works offline', async () => {
  const { cli, root, fault, on } = await openWatchedLab();
  const script = '[ -n "$SLURM_RESTART_COUNT" ] || sleep 99; sleep 1';
  const id = onLab(`sbatch --parsable -J =twice -c 2 -p gpu --gres=gpu:1 -o /dev/null --wrap '${script}'`);
  waitFor(id, 'RUNNING');
  onLab(`sleep 2; scontrol requeue ${id}`);
  restartSoon(id);
  onLab(`until sacct -nX -j ${id} -o State | grep -q COMPLETED; do sleep 0.5; done`);

  // The site allows 7 days at a time, and notes the start of each window that it answers.
  fault(
    'sacct',
    `window=$(echo "$*" | sed -E 's/.*starttime=now-([0-9]+)seconds --endtime=now-?([0-9]*).*/\\1 - 0\\2/; s/- 0([0-9])/- \\1/')
[ $(($window)) -le 604800 ] || { echo 'sacct: error: Too wide of a date range in query' >&2; exit 0; }
echo "$window" >>${root}/windows; real "$@"`,
  );
  const history = async () => (await cli.json('history', '-c', 'lab', '--expand')).find((job) => job.id === id);
  const windows = () => [...new Set(readFileSync(`${root}/windows`, 'utf8').trim().split('\n'))].map(parseFloat);
  const job = await history();
  expect(job).toMatchObject({
    ...{ state: 'completed', attempts: 2, command: expect.stringContaining(script) },
    earlierAttempts: [{ schedulerState: 'REQUEUED' }],
  });
  const seconds = job.elapsedSeconds + job.earlierAttempts[0].elapsedSeconds;
  expect(job).toMatchObject({ totalSeconds: seconds, coreHours: seconds / 1800, gpuHours: seconds / 3600 });
  expect([windows().length, windows().at(-1)! >= 30 * 86400]).toEqual([5, true]);

  rmSync(`${root}/windows`);
  expect(await history()).toEqual(job);
  expect(windows().map((since) => since < 3600)).toEqual([true]);

  fault('sacct', 'echo "sacct: error: Problem talking to the database: Connection refused" >&2; exit 1');
  expect(await on('history', '--csv')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`\n${id},'=twice,completed,0,`),
    stderr: expect.stringMatching(/may be incomplete.*Connection refused/),
  });
  const { api } = await openApp({ home: cli.home });
  await api.disconnect({ cluster: 'lab' });
  expect((await api.readHistory({ cluster: 'lab', sinceSeconds: 3600 })).jobs).toContain('=twice');
});

test('without accounting, a job that was seen to exit 3 keeps that and its log after Slurm forgets it', async () => {
  const { cli, root, fault, on } = await openWatchedLab();
  fault('sacct', 'echo "Slurm accounting storage is disabled" >&2; exit 1');
  const id = onLab(`cd ${root}; sbatch --parsable -o out-%j.txt --wrap 'echo seen; exit 3'`);
  waitFor(id, 'FAILED');
  const { app, api } = await openApp({ home: cli.home });
  await api.refresh({ cluster: 'lab' });
  await app.close();

  rmSync(`${cli.home}/cache`, { recursive: true });
  fault('squeue', 'exit 0');
  fault('scontrol', 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1');
  expect(await on('history')).toMatchObject({
    stdout: expect.stringMatching(`\n${id} +wrap +failed \\(3\\)`),
    stderr: expect.stringContaining('keeps no accounting records'),
  });
  expect(await on('logs', id)).toEqual({ status: 0, stdout: 'seen\n', stderr: '' });
});

test('without accounting, a run that left the queue unseen has the result that it recorded', async () => {
  const { cli, fault, submit, wait } = await openWatchedLab();
  fault('sacct', 'echo "Slurm accounting storage is disabled" >&2; exit 1');
  fault('squeue', 'real "$@" --states=PD');
  const { id: sweep, runs } = await submit({ script: 'exit 3', resources: { extra: '--hold' } });
  const { app, api } = await openApp({ home: cli.home });
  await api.refresh({ cluster: 'lab' });
  onLab(`scontrol release ${runs[0].jobId}`);
  waitFor(runs[0].jobId, 'FAILED');
  await api.refresh({ cluster: 'lab' });
  await app.close();
  await wait(sweep);
  expect(await cli.json('history', '-c', 'lab')).toContainEqual(
    expect.objectContaining({ id: runs[0].jobId, state: 'failed', exitCode: 3, attempts: 1 }),
  );
});
