import { expect, test } from 'vitest';
import { LAUNCH_FAILED, makeJob } from '../../../src-main/contract/jobs';
import { efficiencyOf } from '../../../src-main/features/details/efficiency';
import { explainFailure } from '../../../src-main/features/details/failures';
import { suggestionForAll } from '../../../src-main/features/details/sweep-efficiency';
import { describeDependency } from '../../../src-main/schedulers/slurm/dependencies';
import { limitNamedBy } from '../../../src-main/schedulers/slurm/limit-reasons';
import { parseUsage } from '../../../src-main/schedulers/slurm/usage';
import { explainReason } from '../../../src-main/schedulers/slurm/waiting';

const job = (fields = {}) =>
  makeJob({
    id: '7',
    name: 'a',
    state: 'completed',
    startedAt: 1,
    elapsedSeconds: 1000,
    cpus: 4,
    nodes: ['n'],
    ...fields,
  });
/** A step that names no times has run for all of the job's. */
const withTimes = (step: string) => (step.split('|').length > 5 ? step : `${step}|0|1000`);
const efficiency = (steps: string, fields: object, hasTotals = false) => {
  const output = `7|99:00|||\n${steps.split('\n').map(withTimes).join('\n')}`;
  return efficiencyOf(job(fields), parseUsage(output, { hasTotals, intervalSeconds: 30 }).get('7'));
};

test('four tasks that peak at 900M of 4000M are about 90 %, and exactly what they used where that is recorded', () => {
  const steps = '7.batch|00:01.500|4M|1|\n7.0|33:18.500|900M|4|cpu=00:33:18,mem=2000M';
  expect(efficiency(steps, { memoryBytes: 4000 * 2 ** 20 })).toMatchObject({
    cpu: { share: 0.5 },
    memory: { share: 0.9, isEstimate: true },
  });
  expect(efficiency(steps, { memoryBytes: 4000 * 2 ** 20 }, true).memory).toMatchObject({
    share: 0.5,
    isEstimate: false,
  });
});

test('steps in turn count by the largest', () => {
  expect(
    efficiency(`7.0|1-00:00:00|${3 * 2 ** 30}|1|\n7.1|00:00|2G|1|`, { memoryBytes: 4 * 2 ** 30 }).memory.share,
  ).toBe(0.75);
});

test.each([
  [{}, { cpus: '2', memory: '2G', time: '25:00' }],
  [{ state: 'timeout' }, { time: '20:00:00' }],
  [{ state: 'out-of-memory' }, { memory: '32G' }],
  [{ state: 'failed' }, {}],
  [{ cpus: 1, memoryBytes: 2 ** 30, timeLimitSeconds: 1200 }, {}],
])('after %j, the suggestion is %j', (fields, suggested) => {
  expect(
    efficiency('7.batch|16:00|1G|1|', { memoryBytes: 16 * 2 ** 30, timeLimitSeconds: 36_000, ...fields }).suggested,
  ).toEqual(suggested);
});

test.each([
  ['8 tasks of 1 CPU at 40 %', '7.batch|00:00|4M|1|\n7.0|53:20|1G|8|mem=7G', { cpus: 8, memoryBytes: 8 * 2 ** 30 }],
  ['a job shorter than the sampling interval', '7.batch|01:20|1M|1||0|20', { elapsedSeconds: 20 }],
  ['a job that was sampled just once', '7.batch|03:00|1M|1||0|45', { elapsedSeconds: 45 }],
  [
    'work in steps that are too short',
    `7.batch|1:00:00|4M|1|\n${'7.0|00:01|1M|1||5|5\n7.1|00:01|1M|1||5|55\n7.2|00:01|1M|1||60|115'}`,
    {},
  ],
  ['steps side by side', '7.0|30:00|5G|1|\n7.1|30:00|5G|1|', {}],
  ['one of two nodes that may have held it all', '7.0|1:00:00|6G|2|mem=7G', { nodes: ['a', 'b'] }],
  ['a site that gathers nothing', '7.batch|00:00:00||1|', {}],
])('neither fewer CPUs nor less memory is advised for %s', (_, steps, fields) => {
  expect(efficiency(steps, { memoryBytes: 16 * 2 ** 30, ...fields }, true).suggested).toEqual({});
});

test('a job that was killed past its memory is advised more, whatever its state', () => {
  const fields = { state: 'cancelled', memoryBytes: 2 ** 30 };
  expect(efficiency('7.batch|16:00|1100M|1|', fields).suggested).toEqual({ memory: '2G' });
});

test('a job that never started has no efficiency', () => {
  expect(efficiency('7.batch|00:00||1|', { state: 'cancelled', startedAt: null })).toBeNull();
});

test.each([
  [{ exitCode: 139 }, '', /segmentation fault/],
  [{ signal: 9 }, '', /SIGKILL/],
  [{ signal: 53, reason: LAUNCH_FAILED }, '', /could not launch it/],
  [{ exitCode: 127 }, '', /code 127: a command was not found/],
  [{ exitCode: 1 }, 'torch.OutOfMemoryError: CUDA out of memory.', /GPU ran out/],
  [{ exitCode: 200 }, '', /^It exited with code 200.$/],
])('%j with %j is put in words', (fields, errors, summary) => {
  expect(explainFailure(job({ state: 'failed', ...fields }), errors, null).summary).toMatch(summary);
});

test('a limit on one job never lifts, and one on all of them does', () => {
  const reasons = [
    'QOSMaxWallDurationPerJobLimit',
    'AssocMaxCpuPerJobLimit',
    'QOSMaxJobsPerUserLimit',
    'QOSGrpCpuLimit',
    'SomethingNew',
  ];
  expect(reasons.map((reason) => explainReason(reason).isStuck)).toEqual([true, true, false, false, false]);
  expect(explainReason('SomethingNew').summary).toContain('SomethingNew');
});

test.each([
  ['AssocGrpCPURunMinutesLimit', 'association GrpTRESRunMins'],
  ['AssocGrpGRESMinutes', 'association GrpTRESMins'],
  ['AssocMaxJobsLimit', 'association MaxJobs'],
  ['AssocMaxCpuMinutesPerJobLimit', 'association MaxTRESMins'],
  ['QOSGrpNodeLimit', 'qos GrpTRES'],
  ['QOSGrpWallLimit', 'qos GrpWall'],
  ['QOSMaxWallDurationPerJobLimit', 'qos MaxWall'],
  ['QOSMaxNodePerJobLimit', 'qos MaxTRES'],
  ['QOSMaxMemoryPerNode', 'qos MaxTRESPerNode'],
  ['QOSMaxGRESPerUser', 'qos MaxTRESPU'],
  ['MaxCpuPerAccount', 'qos MaxTRESPA'],
  ['MaxJobsPerAccount', 'qos MaxJobsPA'],
  ['MaxMemPerLimit', null],
  ['QOSNotAllowed', null],
])('the reason %s stands for the limit %s', (reason, limit) => {
  const named = limitNamedBy(reason);
  expect(named && `${named.source} ${named.field}`).toBe(limit);
});

test.each([
  ['afterok:7_*(unfulfilled)?afternotok:8_2(unfulfilled)', 'job 7 to complete, or for job 8_2 to fail.'],
  ['after:7+10(unfulfilled)', 'job 7 to start and 10 min to pass.'],
  ['afterany:6(unfulfilled),afterok:7(failed)', 'job 7 to complete, which can no longer happen.'],
  ['afterany:6(unfulfilled)?afterok:7(failed)', 'job 6 to end.'],
  ['singleton(unfulfilled)', 'your earlier jobs of the same name to end.'],
])('the dependency %s is put in words', (text, words) => {
  expect(describeDependency(text)).toBe(`It waits for ${words}`);
});

test("a sweep's suggestion suits its hungriest run, and leaves alone what varies by run", () => {
  const run = (suggested, state = 'completed') => ({ state, suggested });
  const runs = [
    run({ time: '5:00', memory: '900M', cpus: '1' }),
    run({ time: '1:10:00', memory: '2G' }),
    run({}, 'failed'),
  ];
  expect(suggestionForAll(runs, {})).toEqual({ time: '1:10:00', memory: '2G' });
  expect(suggestionForAll([...runs, run({ time: '8:00:00' }, 'timeout')], { memory: '{size}G' })).toEqual({
    time: '8:00:00',
  });
});
