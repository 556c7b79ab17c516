import { cpSync, readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { SshLink } from '../../../src-main/platform/connection/ssh-link';
import { onLab } from '../../lab/slurm';
import { Cli } from '../../support/cli';
import { openApp, scratch, writeIn } from '../../support/fixtures';
import { AWAIT_GO } from '../../support/workloads';
import { openLab, openWatchedLab } from '../../support/slurm-profile';

const HELD = { script: 'true', resources: { extra: '--hold' } };
const TWO_ARRAYS = {
  script: 'true',
  parameters: { n: [1, 2] },
  repeats: 2,
  resources: { extra: '--hold', cpus: '{n}' },
};
const queuedIds = (name = '') =>
  onLab(`squeue --me -h -r -o '%j %i' | sed -n 's/^${name}[^ ]* //p'`).split('\n').filter(Boolean).sort();
const jobIdsOf = ({ runs }) => [...new Set(runs.map(({ jobId }) => jobId))].sort();

test.each([
  [{ partition: 'nowhere' }, /Invalid partition name/],
  [{ account: 'chemistry' }, /Invalid account/],
  [{ memory: '9T' }, /Memory specification can not be satisfied|node configuration is not available/],
])("a refusal of %j is given in Slurm's words, and leaves nothing behind", async (resources, words) => {
  const { cli, file, root } = await openLab();
  const { status, stderr } = await cli.run('sweep', 'submit', file({ script: 'true', resources }), '-c', 'lab');
  expect([status, stderr]).toEqual([1, expect.stringMatching(words)]);
  expect(await cli.json('sweep', 'list')).toEqual([]);
  expect(readdirSync(`${root}/it's 100%`)).toEqual([]);
});

test('runs that are refused do not keep the others back, and are submitted once corrected', async () => {
  const { cli, submit, wait } = await openLab();
  const { id } = await submit({
    script: 'true',
    parameters: { mem: ['100M', '9T', '200M'] },
    resources: { memory: '{mem}' },
  });
  const { runs, holdup } = await wait(id);
  expect([holdup.kind, ...runs.map(({ state }) => state)]).toEqual(['refused', 'completed', 'unsent', 'completed']);
  await cli.json('sweep', 'retry', id, '--runs', '1', '--memory', '300M');
  expect((await wait(id)).status).toBe(0);
});

test('runs past a queue limit stay unsent with the reason, and are submitted when there is room', async () => {
  const { cli, file, submit, wait, go } = await openLab();
  const definition = { script: AWAIT_GO, repeats: 7, resources: { qos: 'limited', time: '5' } };
  expect((await cli.json('sweep', 'plan', file(definition), '-c', 'lab')).warnings).toEqual([
    expect.stringContaining('5 jobs in the queue'),
  ]);
  const { id, counts, runs } = await submit(definition);
  expect(counts).toMatchObject({ pending: 5, unsent: 2 });
  expect(runs[6].reason).toMatch(/QOSMaxSubmitJobPerUserLimit/);
  const second = await submit({ ...definition, script: 'true', repeats: 1 });
  expect(second).toMatchObject({ counts: { unsent: 1 }, holdup: { kind: 'room' } });

  runs.forEach(go);
  expect(await wait(id)).toMatchObject({ status: 0, counts: { completed: 7 } });
  // The app needs no page to be open.
  const { api } = await openApp({ home: cli.home, resident: true });
  await expect.poll(async () => (await api.getSweep({ sweep: second.id })).counts.completed).toBe(1);
});

test('a limit that a dry run does not show is found by halving', async () => {
  const { submit, fault } = await openWatchedLab();
  fault('sbatch', 'case $* in *--test-only*) exit 0 ;; esac; real "$@"');
  const { counts, holdup } = await submit({
    ...HELD,
    repeats: 12,
    resources: { ...HELD.resources, qos: 'limited', time: '5' },
  });
  expect([counts.unsent, holdup.kind, queuedIds().length]).toEqual([7, 'room', 5]);
});

test('a small MaxArraySize splits the runs, and each is queued once', async () => {
  const { cli, submit, fault } = await openWatchedLab();
  fault('scontrol', 'real "$@" | sed "s/^MaxArraySize.*/MaxArraySize = 10/"');
  const sweep = await submit({ ...HELD, repeats: 25 });
  expect((await cli.json('sweep', 'submissions', sweep.id)).map(({ runs }) => runs.length)).toEqual([10, 10, 5]);
  expect(queuedIds()).toEqual(jobIdsOf(sweep));
});

test('a notice from sbatch is shown and kept, and so is its job', async () => {
  const { cli, file, fault } = await openWatchedLab();
  fault('sbatch', 'echo "sbatch: 80 % of your hours are used" >&2; echo Welcome; real "$@"');
  const { status, stdout, stderr } = await cli.run('sweep', 'submit', file(HELD), '-c', 'lab', '--json');
  expect([status, stderr]).toEqual([0, expect.stringContaining('80 % of your hours')]);
  expect(queuedIds()).toEqual(jobIdsOf(JSON.parse(stdout)));
  expect((await cli.run('sweep', 'submissions', JSON.parse(stdout).id)).stdout).toMatch(
    /\$ sbatch .*\nWelcome\n\d+\nsbatch: 80 %/,
  );
});

test('an array whose reply was lost is found again, and exists once', async () => {
  const { cli, submit, fault } = await openWatchedLab();
  fault('sbatch', 'real "$@" >/dev/null; echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1');
  const { id, counts } = await submit({ ...HELD, repeats: 3 });
  expect(counts).toMatchObject({ unsent: 0 });
  expect(queuedIds()).toEqual(jobIdsOf(await cli.json('sweep', 'resume', id)));
});

test.each([
  ['goes on', 'sleep 2; real "$@"'],
  ['dies before it queues', 'kill -9 $PPID $(ps -o ppid= -p $PPID) $$'],
  ['dies after it queues', 'real "$@" >/dev/null; kill -9 $PPID $(ps -o ppid= -p $PPID) $$'],
  ['alone is killed after it queues', 'real "$@" >/dev/null; echo Killed >&2; kill -9 $$'],
])('the process is killed, and sbatch %s: two resumes at once queue each run once', async (_, script) => {
  const { cli, file, fault, calls } = await openWatchedLab();
  fault('sbatch', `sleep 1; ${script}`);
  const { child, done } = cli.start('sweep', 'submit', file(TWO_ARRAYS), '-c', 'lab');
  await expect.poll(calls, { interval: 20 }).toContain('sbatch');
  child.kill('SIGKILL');
  await done;
  await expect.poll(() => onLab('pgrep -u "$(id -un)" -f "jobdeck-shims.*/[s]batch" || :')).toBe('');
  const [{ id, counts }] = await cli.json('sweep', 'list');
  expect(counts.unsent).toBe(4 - queuedIds().length);
  fault('sbatch');
  const processes = new Cli(cli.home);
  const resumed = await Promise.all([1, 2].map(() => processes.json('sweep', 'resume', id)));
  expect(resumed.map(jobIdsOf)).toEqual([queuedIds(), queuedIds()]);
});

test.each([
  ['plain', {}, ['before', 'during', 'after']],
  ['packed', { pack: 2, repeats: 3 }, ['during', 'after']],
  ['staged', { after: { ids: 'earlier', each: 'n' }, resources: {} }, ['during', 'after']],
])(
  'the link is cut and the app lost at each step of a %s submission, and after a resume each run is queued once',
  async (kind, keys, moments) => {
    const { cli, submit } = await openLab();
    if (kind === 'staged') await submit({ ...HELD, name: 'earlier', parameters: TWO_ARRAYS.parameters });
    const definition = {
      ...TWO_ARRAYS,
      files: kind === 'plain' ? [writeIn(scratch(), 'input.txt', 'data')] : [],
      ...keys,
    };
    const realRun = SshLink.prototype.run;
    const cutSteps = new Set<string>();
    for (let step = 0, isDone = false; !isDone; step += 1) {
      for (const moment of moments) {
        const [home, survivor] = [scratch(), scratch()];
        cpSync(cli.home, home, { recursive: true });
        const { api } = await openApp({ home });
        let count = 0;
        const wasCut = new Promise((resolve) => {
          vi.spyOn(SshLink.prototype, 'run').mockImplementation(async function (this: SshLink, command) {
            if (count++ < step) return realRun.call(this, command);
            cutSteps.add(command.label.replace(/ (to )?\S*[/.]\S.*/, ''));
            const running = moment === 'before' ? null : realRun.call(this, command).catch(() => null);
            await (moment === 'during' ? new Promise((next) => setTimeout(next, 15)) : running);
            // What a killed process has saved so far is all that the next one finds.
            cpSync(home, survivor, { recursive: true, filter: (path) => !path.endsWith('.lock') });
            this.disconnect();
            resolve(true);
            return new Promise(() => {});
          });
        });
        const request = {
          cluster: 'lab',
          definition,
          ticket: { token: `${moment[0]}${step}`.padEnd(6, 'x'), createdAt: 1 },
        };
        const submission = api.submitSweep({ ...request, definition: { name: 'cut', ...definition } });
        isDone = await Promise.race([wasCut.then(() => false), submission.then(() => true)]);
        vi.restoreAllMocks();
        if (isDone) break;

        const next = (await openApp({ home: survivor })).api;
        const known = (await next.listSweeps({})).sweeps.find(({ name }) => name === 'cut');
        const name = `cut-${request.ticket.token}`;
        if (!known) expect(queuedIds(name)).toEqual([]);
        const sweep = await (known
          ? next.resumeSweep({ sweep: known.id })
          : next.submitSweep({ ...request, definition: { name: 'cut', ...definition } }));
        expect(sweep.counts.unsent).toBe(0);
        expect([step, moment, jobIdsOf(sweep)]).toEqual([step, moment, queuedIds(name)]);
      }
    }
    expect([...cutSteps]).toEqual(
      expect.arrayContaining(['Writing the sweep', 'Submitting', ...(kind === 'plain' ? ['Uploading'] : [])]),
    );
  },
  300_000,
);

test('a double click, and a second process with the same ticket, submit once', async () => {
  const { cli } = await openLab();
  const [one, other] = await Promise.all([1, 2].map(() => openApp({ home: cli.home })));
  const request = {
    cluster: 'lab',
    definition: { name: 'twice', ...TWO_ARRAYS },
    ticket: { token: 'abc123', createdAt: 1 },
  };
  const sweeps = await Promise.all([one, one, other].map(({ api }) => api.submitSweep(request)));
  expect(sweeps.map(jobIdsOf)).toEqual(Array(3).fill(queuedIds()));
});

test("names and logs that differ by run share an array, and the run's name is shown", async () => {
  const { cli, submit, wait, jobs, root } = await openLab();
  const script = `#!/bin/sh\r\n#SBATCH -J run-{n}\r\n#SBATCH -o ${root}/{n}.out\r\necho n={n} try=$(cat {data_dir}try || echo 1)\r\necho 2 >{data_dir}try{n}; exit 1\r\n`;
  const { id, runs } = await wait(
    (
      await submit({
        script: script.replace('{data_dir}try ', '{data_dir}try{n} 2>/dev/null '),
        parameters: { n: [1, 2] },
      })
    ).id,
  );
  const [arrayId] = runs[0].jobId.split('_');
  expect(await jobs('-a', arrayId, '--expand')).toMatchObject([
    { name: id, runName: 'run-1' },
    { name: id, runName: 'run-2' },
  ]);
  await cli.json('sweep', 'retry', id, '--runs', '1');
  await wait(id);
  expect(onLab(`cat ${root}/2.out "${runs[1].directory}/attempts/1/stdout.log"`)).toBe('n=2 try=2\nn=2 try=1');
});
