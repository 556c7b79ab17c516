import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Oar } from '../../../src-main/schedulers/oar/oar';

/** What OAR 3's commands printed, by command line. Job 1 reached its walltime, 2 runs, and the array 3 waits for it. */
const REPLIES: Record<string, { stdout: string; stderr: string; exitCode: number }> = JSON.parse(
  readFileSync(new URL('../../fixtures/oar-3/replies.json', import.meta.url), 'utf8'),
);

async function run({ script }) {
  const lines: string[] = script.match(/^oar\w+ .*(?= \|\| exit$)/gm);
  const replies = lines.map((line) => REPLIES[line.replace(/ -u ".*/, '').trim()].stdout);
  return { stdout: Buffer.from(replies.join('\x1e')), stderr: '', exitCode: 0 };
}
const oar = new Oar({ run }, REPLIES['oarstat -V'].stdout);

test('jobs have their events, resources and walltimes', async () => {
  const jobs = await oar.queue({ ids: ['1', '2', '3'] });
  expect(jobs).toMatchObject([
    { user: 'me', partition: 'default', state: 'timeout', elapsedSeconds: 35, events: [{ at: 1_700_000_035 }] },
    { state: 'running', nodes: ['b'], cpus: 3, message: expect.stringContaining('W=7260,') },
    { state: 'pending', arrayId: '3', message: expect.stringContaining('W=2:0:0,') },
    { state: 'pending', arrayId: '3' },
  ]);
  expect(jobs.map(({ timeLimitSeconds }) => timeLimitSeconds)).toEqual([30, 7200, 7200, 7200]);
  expect((await oar.logPaths(jobs[0])).stdout).toBe('/w/OAR.late.1.stdout');
});

test('the cores of running jobs are in use', async () =>
  expect((await oar.nodes()).map(({ name, cpus }) => [name, cpus])).toEqual([
    ['a', { total: 4, used: 0 }],
    ['b', { total: 4, used: 3 }],
  ]));

test('hosts are asked for by a level that it knows, and an array that waits has one -l', async () => {
  const { options } = (await oar.rules()).requests('#OAR -l /host=1')({ cpus: 3 }, String);
  expect(options).toEqual(['-l', '/network_address=1/core=3']);
  expect(oar.batch.submitScript({ name: 'a', folder: '/s', tasks: 2, options, after: ['2'] })).toMatch(
    /^oarsub -l '?\/network_address=1\/core=3'? -a 2 --array 2 /,
  );
});

test('a batch script whose reply was lost is found by its token', async () =>
  expect(await oar.findScript('jobdeck:fit-abc123:', 60)).toEqual({ arrayId: '3', jobIds: ['3', '4'] }));

const replyTo = (words: string) => REPLIES[Object.keys(REPLIES).find((line) => line.includes(words))];

test('INFO lines are no remarks, and do not rule out that jobs were queued', () => {
  const { stdout, stderr } = replyTo('--name late');
  expect(stderr).toContain('# INFO:');
  expect(oar.batch.queuedIn(stdout, 1, true)).toEqual({ arrayId: '1', jobIds: ['1'] });
  expect([oar.batch.remarksIn(stdout, stderr), oar.batch.mayHaveQueued('', stderr)]).toEqual(['', true]);
});

test.each([
  ['/host=1', /7200\.\nBad resources name: host is not/],
  ['/network_address=9', /7200\.\nThere are not enough resources for your request$/],
  ['-t nope', /unknown job type: nope\.$/],
  ['--name refused', /not allowed to submit jobs/],
  ['-l /core=1 -l /core=1', /IndexError/],
])('the refusal of %s is certain, and in its own words', (words, remark) => {
  const { stdout, stderr } = replyTo(words);
  expect(oar.batch.mayHaveQueued(stdout, stderr)).toBe(false);
  expect(oar.batch.remarksIn(stdout, stderr)).toMatch(remark);
});
