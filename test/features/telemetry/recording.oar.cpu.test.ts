import { readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { onOar } from '../../lab/oar';
import { placeOarsh } from '../../lab/oarsh';
import { expectLoad, placeLoad } from '../../support/known-load';
import { samplingSuite } from '../../support/sampling-suite';
import { openOar } from '../../support/oar-profile';

type Lab = Awaited<ReturnType<typeof openOar>>;

const read = ({ cli }: Lab, job: string) => cli.json('telemetry', '-c', 'lab', '--job', job, '--points', '500');
const samplersIn = (root: string) => onOar(`ps -A -o args= | grep -c "${root}.*sampler[.]sh" || :`);

samplingSuite(openOar);

test('a run on two hosts reads as its known load', async () => {
  onTestFinished(placeOarsh().remove);
  const lab = await openOar();
  const load = placeLoad(lab.root);
  const { id } = await lab.submit({
    script: `#!/bin/sh
sleep 1
oarsh "$(tail -n 1 "$OAR_NODEFILE")" ${load} b 400 4 &
${load} a 300 3; wait; echo done; exit 3`,
    resources: { nodes: 2, cpus: 1 },
    telemetry: { intervalSeconds: 1 },
  });
  const [run] = (await lab.wait(id)).runs;
  expect(run).toMatchObject({ exitCode: 3, nodes: { length: 2 } });
  expect(['stdout', 'stderr'].map((log) => readFileSync(`${run.directory}/${log}.log`, 'utf8'))).toEqual([
    'done\n',
    '',
  ]);
  expect(samplersIn(lab.root)).toBe('0');
  const { streams } = await read(lab, run.jobId);
  const [first, second] = streams.toSorted((a, b) => a.metrics.rssBytes.max - b.metrics.rssBytes.max);
  expectLoad(first, `${lab.root}/a.times`, 300);
  expectLoad(second, `${lab.root}/b.times`, 400);
});

test('a sampler is attached where oarsh works, and ends with the job', async () => {
  const lab = await openOar();
  const { root, on } = lab;
  const { folder, remove } = placeOarsh();
  onTestFinished(remove);
  const command = `dd if=/dev/zero bs=300M count=1 | until [ -e ${root}/go ]; do sleep 0.2; done`;
  const id = /OAR_JOB_ID=(\d+)/.exec(onOar(`oarsub -O /dev/null -E /dev/null '${command}'`))[1];
  await expect.poll(async () => (await read(lab, id)).canRecord, { interval: 1000 }).toBe(true);

  onOar(`touch ${folder}/refuse`);
  expect(await on('record', id)).toMatchObject({ status: 1, stderr: expect.stringContaining('oarsh:') });
  onOar(`rm ${folder}/refuse`);
  expect((await on('record', id)).stdout).toContain('on 1 node');
  await expect.poll(async () => (await read(lab, id)).streams[0]?.metrics.rssBytes.max).toBeGreaterThan(300 * 2 ** 20);
  writeFileSync(`${root}/go`, '');
  await expect.poll(() => samplersIn(root), { interval: 1000 }).toBe('0');
});
