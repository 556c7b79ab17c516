import { expect, onTestFinished, test } from 'vitest';
import { asSlurmAdmin } from '../../lab/admin';
import { onLab, restartSoon } from '../../lab/slurm';
import { openWatchedLab } from '../../support/slurm-profile';
import { preempt, sbatch, stateOf } from '../../support/preempting';

const untilIn = (id: string, state: string) => expect.poll(() => stateOf(id)).toMatch(new RegExp(`^${state}`));
const instant = (text: string) => (/^\d+$/.test(text) ? Number(text) : null);

/** What sacct says of each job, read without Jobdeck's parsers. */
function accounted(ids: string[]) {
  const rows = onLab(`SLURM_TIME_FORMAT=%s sacct -nPXD -j ${ids} -o JobID,State,ExitCode,NodeList,Submit,Start,End`)
    .split('\n')
    .map((line) => line.split('|'));
  return ids.map((id) => {
    const own = rows.filter(([rowId]) => rowId === id);
    const starts = own.filter(([, , , nodes]) => nodes !== 'None assigned');
    const [, state, exit, nodes, submit, start, end] = own.at(-1) ?? [];
    const [code, signal] = (exit ?? '').split(':').map(Number);
    const started = nodes !== undefined && nodes !== 'None assigned';
    return {
      schedulerState: state?.split(' ')[0],
      // 0:0 is also what a job has that was stopped, or has not ended.
      exitCode: signal === 0 && (code > 0 || state === 'COMPLETED') ? code : null,
      signal: signal || null,
      attempts: starts.length,
      nodes: started ? onLab(`scontrol show hostnames '${nodes}'`).split('\n') : [],
      submittedAt: instant(submit),
      startedAt: started ? instant(start) : null,
      endedAt: instant(end),
    };
  });
}

test('in every state that the lab can produce, a job is what sacct says it is', async () => {
  const { jobs, fault } = await openWatchedLab();
  const sleeper = (options: string) => sbatch(options, 'sleep 600');
  const cases = {
    completed: [sbatch('-N 2', 'sleep 2'), 'COMPLETED'],
    'failed, with a code': [sbatch('', 'exit 7'), 'FAILED'],
    'failed, by a signal': [sbatch('', 'kill -s SEGV $$'), 'FAILED'],
    'completed, at the second attempt': [sbatch('', '[ -n "$SLURM_RESTART_COUNT" ] || sleep 600'), 'COMPLETED'],
    running: [sleeper(''), 'RUNNING'],
    suspended: [sleeper(''), 'SUSPENDED'],
    'cancelled, while it ran': [sleeper(''), 'CANCELLED'],
    'cancelled, while it waited': [sleeper('-H'), 'CANCELLED'],
    timeout: [sleeper(''), 'TIMEOUT'],
    preempted: [sleeper('-p scavenge -w gpu01'), 'PREEMPTED'],
    'pending, after a preemption': [sleeper('-p low -w gpu01'), 'PENDING ?1'],
    'node-failed': [sleeper('-p gpu -w gpu02 --no-requeue'), 'NODE_FAIL'],
    pending: [sleeper('-b now+1day'), 'PENDING'],
    held: [sleeper('-H'), 'PENDING'],
    'held, after a requeue': [sleeper(''), 'REQUEUE_HOLD|PENDING ?1'],
    'timeout, at its deadline': [sleeper('-N 2 --exclusive --nice=9999 -t 1 --deadline=now+75'), 'DEADLINE'],
  };
  const id = (name: keyof typeof cases) => cases[name][0];
  const ids = Object.values(cases).map(([each]) => each);
  await expect
    .poll(() => onLab('squeue --me -h -t PD -o %r | grep -vc "JobHeldUser\\|BeginTime\\|Resources" || :'))
    .toBe('0');
  onTestFinished(() => void asSlurmAdmin('scontrol update NodeName=gpu02 State=RESUME 2>/dev/null || :'));
  asSlurmAdmin(`sleep 2; scontrol suspend ${id('suspended')}; scontrol update NodeName=gpu02 State=DOWN Reason=test`);
  preempt('gpu01');
  onLab(`scancel ${id('cancelled, while it ran')} ${id('cancelled, while it waited')}
scontrol update JobId=${id('timeout')} EndTime=now+2
scontrol requeuehold ${id('held, after a requeue')}; scontrol requeue ${id('completed, at the second attempt')}`);
  restartSoon(id('completed, at the second attempt'));
  for (const [each, state] of Object.values(cases)) await untilIn(each, `(${state})`);

  const states = Object.keys(cases).map((name) => name.split(',')[0]);
  const differences = async () => {
    const [ours, theirs] = [await jobs('-j', ...ids), accounted(ids)];
    return Object.keys(cases).flatMap((name, index) => {
      const job = ours.find((one) => one.id === ids[index]);
      if (!job) return `${name}: not listed`;
      const { schedulerState, ...facts } = theirs[index];
      // Accounting opens a job's next row only once that may start, and has no word for a hold.
      const expected =
        job.restarts > 0 && !job.ended
          ? { attempts: facts.attempts, exitCode: null, nodes: [] }
          : { ...facts, schedulerState };
      const given = { ...job, schedulerState: job.schedulerState.split(' ')[0] };
      return Object.entries({ ...expected, state: states[index] }).flatMap(([key, value]) =>
        String(given[key]) === String(value) ? [] : `${name}: ${key} is ${given[key]}, not ${value}`,
      );
    });
  };
  await expect.poll(differences, { interval: 2000, timeout: 40_000 }).toEqual([]);
  // The same once the controller has forgotten those that ended.
  fault('squeue', 'real "$@" --states=PD,R,S,RH');
  expect(await differences()).toEqual([]);
});

test('a task that is held or requeued keeps its own state among the waiting tasks of its array', async () => {
  const { jobs, on } = await openWatchedLab();
  const array = sbatch('-a 1-6%3', 'sleep 600');
  const states = async () => (await jobs('--expand')).map(({ state }) => state);
  await expect.poll(states).toEqual(['running', 'running', 'running', 'pending', 'pending', 'pending']);
  onLab(`scontrol requeuehold ${array}_1`);
  await expect.poll(states).toEqual(['held', 'running', 'running', 'running', 'pending', 'pending']);
  expect((await jobs('-j', `${array}_1`))[0]).toMatchObject({ state: 'held', attempts: 1 });
  expect((await on('release', array)).stdout).toContain('1 job');
  await expect.poll(states).toEqual(['pending', 'running', 'running', 'running', 'pending', 'pending']);
  expect(onLab(`squeue -h -r -j ${array}_1 -o %r`)).not.toMatch(/held/i);
});
