import { expect, test } from 'vitest';
import { onOar } from '../../lab/oar';
import { openOar } from '../../support/oar-profile';

test('a resubmitted job is one entry with the time of both attempts, whatever the span', async () => {
  const { cli, root } = await openOar();
  const finished = (options: string) =>
    onOar(`cd ${root}; id=$(oarsub ${options} | sed -n 's/^OAR_JOB_ID=//p')
until oarstat -s -j $id | grep -q Terminated; do sleep 0.5; done; echo $id`);
  const history = (...options: string[]) => cli.json('history', '-c', 'lab', ...options);
  const first = finished(`-l core=2 'sleep 1; [ -e again ] || { touch again; exit 3; }'`);
  const before = (await history('--since', '1m')).find(({ id }) => id === first);
  expect(before).toMatchObject({ state: 'failed', exitCode: 3, cpus: 2 });

  const second = finished(`--resubmit ${first}`);
  const entry = (await history('--since', '20m')).find(({ id }) => id === second);
  const totalSeconds = before.totalSeconds + entry.elapsedSeconds;
  expect(entry).toMatchObject({ state: 'completed', attempts: 2, resubmitOf: first, totalSeconds });
  expect(entry.coreHours).toBeCloseTo(totalSeconds / 1800, 6);
});
