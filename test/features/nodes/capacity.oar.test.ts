import { expect, onTestFinished, test } from 'vitest';
import { asOarAdmin } from '../../lab/admin';
import { onOar } from '../../lab/oar';
import { openOar } from '../../support/oar-profile';

test('hosts, reservations, queues and projects are read as far as OAR shows them', async () => {
  const { cli } = await openOar();
  const ask = (command: string, ...options: string[]) => cli.json(command, '-c', 'lab', ...options);
  const oarsub = (options: string) =>
    onOar(`oarsub -O /dev/null -E /dev/null ${options} 'sleep 300' | sed -n 's/^OAR_JOB_ID=//p'`);
  const drain = (value: string) => void asOarAdmin(`oarnodesetting -h node-1 -p drain=${value}`);
  drain('YES');
  onTestFinished(() => drain('NO'));
  const id = oarsub(`--project survey -l /core=3,walltime=0:10 -p "host = 'node-4'"`);
  const booked = oarsub(`-n maintenance -r "$(date -d tomorrow '+%F %T')" -l /host=2,walltime=3 -p "cluster = 'beta'"`);
  await expect.poll(() => ask('nodes', '--jobs', 'node-4')).toMatchObject([{ id, state: 'running', cpus: 3 }]);
  expect(await ask('nodes', '--jobs', 'node-3')).toEqual([]);

  expect(await ask('nodes', '--where', 'cluster=alpha')).toMatchObject([
    { name: 'node-1', condition: 'draining', available: false },
    { name: 'node-2', available: true },
  ]);
  expect(await ask('nodes', '--cpus', '6', '--memory', '100G')).toMatchObject([
    { name: 'node-3', fits: 'now' },
    { name: 'node-4', fits: 'when-empty' },
  ]);

  await expect
    .poll(() => ask('reservations'))
    .toMatchObject([{ name: `${booked} maintenance`, isMaintenance: true, nodes: ['node-3', 'node-4'] }]);
  const [reservation] = await ask('reservations');
  expect(reservation.endsAt - reservation.startsAt).toBe(3 * 3600);

  expect((await cli.run('partitions', '-c', 'lab')).stderr).toContain('neither its queues nor their limits');
  const { accounts, notes } = await ask('limits');
  expect(accounts.find(({ name }) => name === 'survey')).toMatchObject({ karma: expect.any(Number), fairShare: null });
  expect(notes[0]).toContain('no QOS');
});
