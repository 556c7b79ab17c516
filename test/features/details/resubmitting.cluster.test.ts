import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onLab } from '../../lab/slurm';
import { scriptTools } from '../../support/batch-script-tools';
import { openWatchedLab } from '../../support/slurm-profile';

async function open() {
  const lab = await openWatchedLab();
  return {
    ...lab,
    ...scriptTools(lab),
    /** Gives the id once the job has ended and accounting knows that. */
    async ran(line: string, meanwhile = '') {
      const id = onLab(`cd ${lab.root}; id=$(sbatch --parsable ${line}); ${meanwhile} echo $id`);
      const recorded = () => onLab(`squeue -h -j ${id}; sacct -nPX -j ${id} -o State,WorkDir | sort -u`);
      await expect.poll(recorded).toBe(`COMPLETED|${lab.root}`);
      return id;
    },
    /** As the controller does some minutes after a job's end. */
    forget(id: string) {
      const forgotten = 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1';
      for (const name of ['squeue', 'scontrol'])
        lab.fault(name, `case "$*" in *${id}*) ${forgotten} ;; esac; real "$@"`);
    },
  };
}

const GRANT = 'squeue -h -j $SLURM_JOB_ID -o "%j %a %l %C %m %P %b"';

test.each([false, true])(
  'a job goes again with its arguments, variables and edited limit (forgotten: %s)',
  async (isOld) => {
    const { root, place, ran, forget, resubmit, wait, textOf } = await open();
    place(`#!/bin/bash\n#SBATCH -t 5 --mem=300M\necho "$1 $SEED $PWD $(/usr/bin/${GRANT})" >>seen\n`);
    const id = await ran(
      '-H --export=ALL,SEED=42 --account biology -J "my fit" -p gpu --gres gpu:a100:1 -c2 job.sh 0.01',
      'scontrol update JobId=$id TimeLimit=4; scontrol release $id;',
    );
    if (isOld) forget(id);
    const again = await resubmit(id);
    expect(again.stderr).toContain('variables of the shell that submitted it are not recorded');
    expect((await wait(again.id)).status).toBe(0);
    const [first, second] = textOf('seen').split('\n');
    expect(first).toMatch(`0.01 42 ${root} my fit biology 4:00 2 300M gpu `);
    expect(second).toBe(first);
  },
);

test('a job keeps its arguments although accounting has its end before its command line', async () => {
  const { root, place, ran, fault, resubmit, wait, textOf } = await open();
  place('#!/bin/sh\necho "$1" >>seen\n');
  const id = await ran('job.sh 0.01');
  fault('scontrol', 'real "$@" | grep -v SubmitLine=');
  const once = `mkdir ${root}/asked 2>/dev/null && echo '${id}|' && exit`;
  fault('sacct', `case "$*" in *JobIDRaw,SubmitLine) ${once} ;; esac; real "$@"`);
  await wait((await resubmit(id)).id);
  expect(textOf('seen')).toBe('0.01\n0.01\n');
});

test('task 12 of an array goes again as task 12, with the script as it ran, and from a sweep too', async () => {
  const { place, ran, resubmit, wait, textOf } = await open();
  place('#!/bin/sh\n#SBATCH --array=10-13\necho $SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT >>seen\n');
  const id = await ran('job.sh');
  place('#!/bin/sh\necho changed >>seen\n');
  const { runs } = await wait((await resubmit(`${id}_12`)).id);
  expect(runs).toMatchObject([{ state: 'completed', parameters: { task: '12' } }]);
  await wait((await resubmit(runs[0].jobId)).id);
  expect(textOf('seen').trim().split('\n').slice(4)).toEqual(['12/4', '12/4']);
  expect((await wait((await resubmit(id)).id)).counts.completed).toBe(4);
});

test('a wrapped command goes again, and a script that has changed or gone is told', async () => {
  const { root, place, ran, forget, resubmit, wait, textOf, on } = await open();
  const wrapped = await ran(`--wrap 'echo "a  b" -o x >>seen'`);
  await wait((await resubmit(wrapped)).id);
  expect(textOf('seen')).toBe('a  b -o x\n'.repeat(2));

  const path = place('#!/bin/sh\ntrue\n');
  const id = await ran('job.sh');
  forget(id);
  utimesSync(path, new Date(), new Date(Date.now() + 60_000));
  expect((await resubmit(id)).stderr).toContain(`${root}/job.sh has changed since`);
  rmSync(path);
  expect(await on('resubmit', id)).toMatchObject({ status: 1, stderr: expect.stringContaining('no longer to be had') });
});

test('a run of a parameter sweep goes again within its sweep', async () => {
  const { submit, resubmit, wait } = await open();
  const { id, runs } = await wait((await submit({ script: 'echo {n}', parameters: { n: [1, 2] } })).id);
  expect((await resubmit(runs[1].jobId)).id).toBe(id);
  expect((await wait(id)).runs.map(({ attempts }) => attempts)).toEqual([1, 2]);
});

test('the log of a forgotten job is found by its directive or its option, and is never guessed', async () => {
  const { root, place, ran, forget, on } = await open();
  onLab(`mkdir ${root}/logs`);
  const path = place('#!/bin/sh\n#SBATCH -o logs/%j.out\necho printed "$@"\n');
  const [directed, typed] = [await ran('job.sh -o 1'), await ran('-o "my output" job.sh 2')];
  expect(readdirSync(root)).toContain('my output');
  forget(typed);
  expect(await on('logs', typed)).toMatchObject({ stdout: 'printed 2\n' });
  forget(directed);
  expect(await on('logs', directed)).toMatchObject({ stdout: 'printed -o 1\n' });
  rmSync(path);
  // From 24.05, accounting has the path.
  const { stdout, stderr } = await on('logs', directed);
  expect(stdout + stderr).toMatch(/^printed -o 1\n$|is no longer known/);
  expect(stderr).not.toContain('slurm-');
});
