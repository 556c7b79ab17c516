import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { signalAll } from '../../lab/sshd';
import { namesOf, openPool, runsOf, textIn } from '../../support/pool-harness';

test('a head that is away for two minutes loses nothing, in a shared folder or in copies', async () => {
  const { lab, submit, events, logged, gate, open, started, wait, workers } = await openPool([2, 2], {
    shared: [true, false],
  });
  const script = logged(`echo before; ${gate('go-{index}')}; echo {index} >{output_dir}{index}; echo after`);
  const { id } = await submit({ script, repeats: 5 });
  await started(4);
  const [onW1, onW2] = ['w1', 'w2'].map((name) =>
    events()
      .filter(({ worker }) => worker === name)
      .map(({ run }) => run.at(-1)),
  );
  lab.head.sleep();
  for (const cable of lab.cables) cable.unplug();
  // On each worker, one run ends while it is away and one outlasts that. The fifth has yet to start.
  await delay(60_000);
  for (const [first] of [onW1, onW2]) open(`go-${first}`);
  await delay(60_000);
  expect([events('start').length, events('end').length]).toEqual([4, 2]);
  // After a longer sleep, the workers have closed their ends.
  for (const worker of lab.workers) signalAll(worker.connectionServers(), 'SIGKILL');
  for (const cable of lab.cables) cable.plug();
  lab.head.thaw();
  await started(5);
  for (const run of [0, 1, 2, 3, 4]) open(`go-${run}`);
  const sweep = await wait(id);
  expect(await workers()).toMatchObject({ w1: { sharesFolder: true }, w2: { sharesFolder: false } });
  expect(sweep.runs).toMatchObject(Array(5).fill({ state: 'completed', attempts: 1 }));
  expect(runsOf(events('start'))).toEqual(namesOf(sweep));
  expect(sweep.runs.map(({ directory }) => textIn(`${directory}/stdout.log`))).toEqual(
    Array(5).fill('before\nafter\n'),
  );
  expect(readdirSync(`${sweep.directory}/output`)).toEqual(['0', '1', '2', '3', '4']);
});
