// The wrapper's part is the same for a time limit as for a preemption, and this computer has only the former.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { counter, expectEachNumberOnce, fileOf, untilLogged } from '../../support/counting';
import { scratch } from '../../support/fixtures';
import { ROOT } from '../../support/paths';
import { InProcessCli } from '../../support/in-process-cli';
import { sweepTools } from '../../support/scheduler-suite';

function open() {
  const cli = new InProcessCli(scratch());
  return { cli, ...sweepTools({ cli, cluster: 'local' }) };
}
const SHORT = { resources: { time: '0:12' }, telemetry: false };

test('the program gets the signal, its shells and pipes do not, the script stops there, and it comes back until the cap', async () => {
  const { cli, submit, wait } = open();
  await cli.json('resize', '-c', 'local', '7');
  const scripts = [
    `trap 'echo left' EXIT; bash -c 'trap : EXIT; "$@"; :' - ${counter()} | tee copy; echo "went on $?"`,
    `trap 'echo trapped; exit 0' USR1; trap : EXIT; while sleep 0.1; do :; done`,
    `trap 'exit 0' USR1; ${counter()} & wait`,
    `trap 'echo saved' USR1; while sleep 0.1; do :; done`,
    'until grep -q ^warned status.tsv; do sleep 0.1; done; echo whole',
    `trap '' TERM; for step in 1 2; do (${counter()}; echo evaluated); done`,
    `#!/usr/bin/env python3\nimport os\nos.system("""${counter().replaceAll('\\', '\\\\')}""")\nprint("evaluated")`,
  ];
  // A sweep each, since a shell with an EXIT trap is judged by its whole text.
  const [sweeps, runs] = [[], []];
  for (const script of scripts) sweeps.push(await submit({ ...SHORT, script, onPreempt: { maxAttempts: 2 } }));
  for (const { id } of sweeps) runs.push(...(await wait(id)).runs);
  const capped = {
    state: 'timeout',
    attempts: 2,
    reason: 'Stopped for its time limit, and it has had all its attempts',
  };
  expect(runs).toMatchObject([capped, capped, capped, capped, { state: 'completed', attempts: 1 }, capped, capped]);
  expect(runs.map((run) => fileOf(run, 'stdout.log'))).toEqual([
    'attempt 1\nsaved\nleft\nattempt 2\nsaved\nleft\n',
    'trapped\ntrapped\n',
    'attempt 1\nsaved\nattempt 2\nsaved\n',
    'saved\nsaved\n',
    'whole\n',
    ...Array(2).fill('attempt 1\nsaved\nattempt 2\nsaved\n'),
  ]);
  for (const run of [runs[0], runs[2]]) expectEachNumberOnce(run);
  const [{ runSeconds }] = await cli.json('sweep', 'results', sweeps[1].id);
  // Each attempt lasts until halfway to its limit.
  expect(runSeconds - (runs[1].endedAt - runs[1].startedAt)).toBeGreaterThanOrEqual(5);
});

test('without a requeue, a run that saved and exited 0 is not completed', async () => {
  const { submit, wait, jobs } = open();
  const { runs } = await wait((await submit({ ...SHORT, script: counter(), onPreempt: { requeue: false } })).id);
  expect(runs).toMatchObject([{ state: 'timeout', attempts: 1, exitCode: 0 }]);
  await expect.poll(() => jobs('-j', runs[0].jobId)).toMatchObject([{ state: 'timeout' }]);
});

test('a cancel during the warning stands, and a requeue by the user lifts it', async () => {
  const { submit, wait, on } = open();
  const script = `[ $JOBDECK_ATTEMPT = 1 ] || exit 0; trap 'echo warned' USR1; trap 'exit 0' TERM; while :; do sleep 0.1; done`;
  const { id, runs } = await submit({ resources: { time: '0:16' }, script, onPreempt: true });
  await untilLogged(runs[0], 'warned');
  await on('cancel', runs[0].jobId);
  expect((await wait(id)).runs).toMatchObject([{ state: 'cancelled', attempts: 1 }]);
  await expect.poll(() => on('requeue', runs[0].jobId)).toMatchObject({ status: 0 });
  await expect.poll(async () => (await wait(id)).runs).toMatchObject([{ state: 'completed', attempts: 2 }]);
});

test('the example writes each number once, and its charts mark the attempts', async () => {
  const { cli, submit, wait } = open();
  const example = parse(readFileSync(`${ROOT}assets/examples/checkpointing.yaml`, 'utf8'));
  const { id } = await submit({ ...example, constants: { total: 16 }, resources: SHORT.resources });
  const [run] = (await wait(id)).runs;
  expect([run.state, run.attempts > 1]).toEqual(['completed', true]);
  expect(fileOf(run, 'numbers.txt')).toBe(Array.from({ length: 16 }, (_, index) => `${index + 1}\n`).join(''));
  const { marks } = await cli.json('telemetry', '-c', 'local', '--job', run.jobId);
  expect(marks.slice(0, 2)).toMatchObject([{ label: 'Time limit' }, { label: 'Attempt 2' }]);
});
