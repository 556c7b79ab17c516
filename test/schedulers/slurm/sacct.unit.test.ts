import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { entryOf } from '../../../src-main/contract/history';
import { sacct } from '../../../src-main/schedulers/slurm/sacct';
import { problemOf } from '../../support/fixtures';
import { ROOT } from '../../support/paths';

type Fields = Record<string, string>;
const DAY = 86400;
const ME = { users: 'me' } as const;
const ROW = { JobID: '5', JobIDRaw: '5', State: 'COMPLETED', User: 'ann', NodeList: 'n1', JobName: 'fit', Start: '1' };

/** A cluster whose sacct prints these rows in the format that it is asked for, and has a limit on time. */
function site(rows: Fields[], limit = Infinity) {
  const windows: number[][] = [];
  const formats: string[][] = [];
  async function run({ script }: { script: string }) {
    const [, since = 0, until = 0] = /now-(\d+)seconds --endtime=now(?:-(\d+))?/.exec(script) ?? [];
    const format = /--format=(\S+)/.exec(script)![1].split(',');
    formats.push(format);
    if (Number(since) - Number(until) > limit)
      return { stdout: Buffer.alloc(0), stderr: 'sacct: error: Too wide of a date range in query\n', exitCode: 0 };
    windows.push([Number(since), Number(until)]);
    const lines = rows.map((row) => `${format.map((name) => ({ ...ROW, ...row })[name] ?? '').join('\x1f')}\n`);
    return { stdout: Buffer.from(lines.join('')), stderr: '', exitCode: 0 };
  }
  return { run, windows, formats };
}
const read = async (rows: Fields[], version = '22.05.8') => (await sacct(site(rows), ME, DAY, { version }))!;

test.each([
  ['20.11.9', null],
  ['21.08.0', 'sbatch job.sh'],
  ['25.11.1', 'sbatch job.sh'],
])('Slurm %s gives the command %j', async (version, command) => {
  expect(await read([{ SubmitLine: 'sbatch job.sh' }], version)).toMatchObject([{ name: 'fit', command }]);
});

test.each(['fit|v2', 'two\nlines', 'a\x1fb', '12', ''])('the name %j stays whole beside its command', async (name) => {
  const command = `sbatch -J ${name} --wrap a\nb`;
  expect(await read([{ JobName: name, SubmitLine: command }, { JobID: '6' }])).toMatchObject([
    { name, command, rawId: '5' },
    { id: '6' },
  ]);
});

test('requeued after 10 minutes and completed in 25 is 2 attempts and 35 minutes', async () => {
  const [job] = await read([
    { Submit: '700', Start: '900', End: '2400', ElapsedRaw: '1500' },
    { Submit: '90', Start: '100', End: '700', ElapsedRaw: '600', State: 'REQUEUED', NodeList: 'n2' },
    { Submit: '1', User: 'bob', ElapsedRaw: '9' },
  ]);
  expect(entryOf(job)).toMatchObject({ job: { state: 'completed' }, attempts: 2, totalSeconds: 35 * 60 });
  expect(job.earlierAttempts).toEqual([
    { state: 'pending', schedulerState: 'REQUEUED', nodes: ['n2'], startedAt: 100, endedAt: 700, elapsedSeconds: 600 },
  ]);
});

test('a site that allows 7 days gives 30 in windows without a gap, and is not refused again', async () => {
  const shell = site([{}], 7 * DAY);
  expect(await sacct(shell, ME, 30 * DAY)).toMatchObject([{ id: '5', attempts: 1 }]);
  const [starts, ends] = [0, 1].map((side) => shell.windows.map((window) => window[side]));
  expect([starts.length, [0, ...starts]]).toEqual([5, [...ends, 30 * DAY]]);
  const refusals = shell.formats.length - shell.windows.length;
  await sacct(shell, ME, 30 * DAY);
  expect(shell.formats.length - shell.windows.length).toBe(refusals);
});

test('a span that would take hundreds of windows is refused by name', async () => {
  expect(await problemOf(sacct(site([], DAY), ME, 365 * DAY))).toMatchObject({
    message: expect.stringContaining('about 1 day of history at a time'),
    hint: 'Ask for less than 124 days at once.',
  });
});

// Output of other people's clusters, which is not ours to ship. Its values go into the format that Jobdeck asks for.
const SAMPLES = `${ROOT}../shared/samples/sacct`;
describe.runIf(existsSync(SAMPLES))('real sites', () => {
  function allocationsIn(file: string, delimiter: string, header?: string): Fields[] {
    const lines = readFileSync(`${SAMPLES}/${file}.txt`, 'utf8').trim().split('\n');
    const names = header?.split(',') ?? lines.shift()!.split(delimiter);
    const records: string[] = [];
    for (const line of lines) {
      const isOpen = records.length > 0 && records.at(-1)!.split(delimiter).length < names.length;
      records.push(isOpen ? `${records.pop()}\n${line}` : line);
    }
    const inSeconds = (value: string) => (/^\d{4}-.*T/.test(value) ? String(Date.parse(`${value}Z`) / 1000) : value);
    return records
      .map((record) => record.split(delimiter))
      .map((values) => Object.fromEntries(names.map((name, index) => [name, inSeconds(values[index])])))
      .filter(({ JobID }) => !JobID.includes('.'));
  }

  test('every state is known, and every start of a requeued job is kept', async () => {
    const rows = allocationsIn('header-many-states', '|');
    const jobs = await read(rows);
    const starts = new Set(rows.filter(({ Start }) => /^\d/.test(Start)).map((row) => `${row.JobID} ${row.Start}`));
    expect(jobs.filter(({ state }) => state === 'unknown')).toEqual([]);
    expect(jobs.map(({ state }) => state)).toEqual(expect.arrayContaining(['cancelled', 'out-of-memory']));
    expect(jobs.reduce((sum, job) => sum + job.attempts, 0)).toBe(starts.size);
  });

  test('a command over several lines, and hundreds of nodes and GPUs', async () => {
    const rows = allocationsIn('all-fields-multiline', '|#');
    const jobs = await read(rows);
    expect(rows.some(({ SubmitLine }) => SubmitLine.includes('\n'))).toBe(true);
    expect(jobs.map(({ command }) => command).sort()).toEqual(rows.map(({ SubmitLine }) => SubmitLine).sort());
    const large = jobs.find(({ id }) => id === '201729')!;
    expect([large.nodes.length, Math.round(entryOf(large).gpuHours)]).toEqual([128, 22584]);
  });

  test('a job that was cancelled before it started has no hours', async () => {
    const header =
      'JobID,JobName,User,Partition,NodeList,,,,State,Submit,Start,End,Timelimit,,,,,,,,,ReqTRES,AllocTRES';
    const job = (await read(allocationsIn('snowman-delimiter', '☃', header))).find(({ id }) => id === '4047445')!;
    expect(entryOf(job)).toMatchObject({ job: { state: 'cancelled', cpus: 8 }, attempts: 0, coreHours: 0 });
  });

  test('GPUs that are listed twice count once', async () => {
    const header = `JobID,JobIDRaw,User,Account,State,Start,End,,,,,,ElapsedRaw${','.repeat(15)}NodeList,,AllocTRES`;
    const job = (await read(allocationsIn('noheader-steps', '|', header))).find(({ id }) => id === '1902893')!;
    expect([job.gpuModels, entryOf(job).gpuHours]).toEqual([['a100_80'], (4 * 256072) / 3600]);
  });
});
