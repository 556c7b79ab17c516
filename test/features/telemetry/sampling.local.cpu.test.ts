import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { which } from '../../../scripts/tools.js';
import { scratch } from '../../support/fixtures';
import { samplingSuite } from '../../support/sampling-suite';
import { cpuSecondsIn, shareOfCore, timedBurn } from '../../support/workloads';
import { open, textOf } from '../../support/this-computer';

samplingSuite(open);

test.runIf(process.platform === 'linux')('the sampler counts short-lived children once, and no other run', async () => {
  const { cli, submit, wait } = await open();
  const work = `for i in $(seq 25); do awk 'BEGIN { while (x < 3e6) x++ }'; done; times >times`;
  const { id } = await submit({
    script: `#!/bin/bash\nif [ {index} = 0 ]; then ${work}; sleep 2; else sleep 4; fi`,
    repeats: 2,
    telemetry: { intervalSeconds: 1 },
  });
  const { runs } = await wait(id);
  const sampled = async ({ jobId }) => {
    const [{ samples, metrics }] = (await cli.json('telemetry', '-c', 'local', '--job', jobId)).streams;
    return samples * metrics.cpuSeconds.mean;
  };
  const spent = cpuSecondsIn(`${runs[0].directory}/times`);
  expect(Math.abs((await sampled(runs[0])) - spent)).toBeLessThan(0.1 + spent * 0.05);
  expect(await sampled(runs[1])).toBeLessThan(0.2);
});

test('without /proc the sampler reads ps, and with telemetry off it does not run', async () => {
  const { cli, submit, wait } = await open({ JOBDECK_PROC: '/no/proc' });
  const [on, off] = [
    // ps counts whole seconds, so it takes two whole intervals to tell the load.
    await submit({ script: timedBurn(13), telemetry: { intervalSeconds: 4 } }),
    await submit({ script: 'sleep 2', telemetry: false }),
  ];
  await wait(on.id);
  const [{ metrics }] = (await cli.json('telemetry', '-c', 'local', '--job', on.runs[0].jobId)).streams;
  expect(metrics.cpuPercent.max).toBeGreaterThan(45 * shareOfCore(on.runs[0], 13));
  expect(metrics.rssBytes.max).toBeGreaterThan(2 ** 20);
  expect(await cli.json('telemetry', '-c', 'local', '--job', off.runs[0].jobId)).toMatchObject({
    streams: [],
    notes: ['It was run without telemetry.'],
  });
});

test.runIf(which('mawk'))(
  'the queue, the wrapper and the sampler also work with bash as sh and with mawk',
  async () => {
    const tools = scratch();
    symlinkSync(which('bash'), `${tools}/sh`);
    symlinkSync(which('mawk'), `${tools}/awk`);
    const { cli, submit, until, wait } = await open({ PATH: `${tools}:${process.env.PATH}` });
    const { id, runs } = await submit({
      script: `${timedBurn(3)}; [ {index} = 0 ] && exit 3; sleep 99`,
      repeats: 2,
      maxConcurrent: 1,
      telemetry: { intervalSeconds: 1 },
    });
    await until(id, ['failed', 'running']);
    await cli.json('sweep', 'cancel', id);
    expect((await wait(id)).runs).toMatchObject([{ exitCode: 3 }, { state: 'cancelled' }]);
    expect(textOf(runs[0], 'stderr.log')).toBe('');
    const [{ metrics }] = (await cli.json('telemetry', '-c', 'local', '--job', runs[0].jobId)).streams;
    expect(metrics.cpuPercent.max).toBeGreaterThan(30 * shareOfCore(runs[0], 3));
  },
);
