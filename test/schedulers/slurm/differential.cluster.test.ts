import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quote, words } from '../../../src-main/platform/connection/quote';
import { onLab } from '../../lab/slurm';
import { fileOf, filesIn, layOut, type Case } from '../../support/differential';
import { SCRIPTS, SWEEP_SCRIPTS } from '../../features/sweeps/batch-script-cases';
import { openLab } from '../../support/slurm-profile';

type Lab = Awaited<ReturnType<typeof openLab>>;

/** What tells two sign-ins, two moments or two processes apart. */
const OWN_VARIABLES =
  '_|SHLVL|OLDPWD|SSH_C[A-Z]*|XDG_SESSION_ID|SLURM_TASK_PID|SLURM_JOB_(START|END)_TIME|SLURM_JOB_SLUID';
const GRANTED =
  'JobName|Account|QOS|Requeue|TimeLimit|Partition|NumNodes|NumCPUs|NumTasks|CPUs/Task|(Req|Alloc)?TRES|MinMemory[A-Za-z]*|Features|Nice|Command|WorkDir|StdOut';
const PROBE = `#!/bin/sh
id=\${SLURM_ARRAY_JOB_ID:+\${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
{
  env | grep -Ev '^(${OWN_VARIABLES})=' | sort
  pwd; umask; ulimit -a
  scontrol show job "\${id:-$SLURM_JOB_ID}" | grep -Eo ' (${GRANTED})=[^ ]*'
} >"facts$SLURM_ARRAY_TASK_ID"
`;
const neutral = (text: string) => text.replace(/(?<![1-9]\d*)7\d{5}(?!\d)/g, 'ID').replace(/\b(cpu|gpu)0\d/g, '$1');
const asUser = (script: string) => onLab(`bash -l <<'END_OF_LOGIN'\n${script}\nEND_OF_LOGIN`);

const asBatchScript = ({ cli }: Lab, folder: string, each: Case) =>
  cli.run(
    ...['submit', `${folder}/${fileOf(each)}`, '-c', 'lab', '--remote', '--json'],
    ...(each.from ? ['--from', `${folder}/${each.from}`] : []),
    ...(each.options ?? []).map((option) => `--option=${option}`),
    ...['--', ...(each.args ?? [])],
  );
const asSweep = ({ cli, file }: Lab, workdir: string, { script }: Case) =>
  cli.run('sweep', 'submit', file({ script, workdir }), '-c', 'lab', '--json');

async function expectTheSame(given: Case[], send = asBatchScript) {
  const lab = await openLab();
  const { root } = lab;
  writeFileSync(`${root}/probe`, PROBE, { mode: 0o755 });
  const cases = given.map((each, index) => ({
    ...each,
    script: each.script.replaceAll('$PROBE', `${root}/probe`),
    plain: `${root}/plain/${index}/project`,
    ours: `${root}/ours/${index}/project`,
  }));
  onLab(cases.flatMap((each) => [layOut(each.plain, each), layOut(each.ours, each)]).join('\n'));
  const typed = cases.map(
    ({ plain, from = '.', options = [], args = [], ...each }) =>
      `cd ${plain}/${from} && sbatch ${words(options)} ${quote(`${plain}/${fileOf(each)}`)} ${words(args)} || exit`,
  );
  asUser(typed.join('\n'));
  const sent = [];
  for (const each of cases) sent.push(await send(lab, each.ours, each));
  await expect.poll(() => onLab('squeue --me -h'), { interval: 2000, timeout: 200_000 }).toBe('');

  for (const [index, { title, plain, ours, states = ['completed'], script }] of cases.entries()) {
    expect.soft(sent[index].status, `${title}: ${sent[index].stderr}`).toBe(0);
    if (sent[index].status !== 0) continue;
    const expected = filesIn(plain, neutral);
    if (script.includes('/probe')) expect.soft(String(expected), title).toMatch(/SLURM_JOB_ID=ID.* TimeLimit=/);
    expect.soft(filesIn(ours, neutral), title).toEqual(expected);
    expect.soft(await lab.statesOf(JSON.parse(sent[index].stdout).id), title).toEqual(states);
  }
}

test(`${SCRIPTS.length} scripts leave the same files, see the same variables and get the same resources as under sbatch`, () =>
  expectTheSame(SCRIPTS));

test('so do scripts with random directives, each in the script or on the command line', () => {
  const GROUPS = [
    ['-J fit', '--job-name=a.b', '--job x'],
    ['-o %x_%j.log', '--output=o-%A-%2a', '--out=logs/%u.%j'],
    ['-e %j.err', '--error=logs/e%J', '--err=/dev/null'],
    ['--open-mode=append', '--open-mode=truncate'],
    ['-D logs/..', '--chdir=.', '--chd=logs'],
    ['--export=NONE', '--export=ALL,A=1', '--export=PATH,B=2'],
    ['-c 2', '--ntasks=2', '--cpus-per-task 3'],
    ['--mem=200M', '--mem-per-cpu=100M'],
    ['-t 3', '--time=0-1:02'],
    ['-A biology', '--qos=normal', '--comment=mine', '--no-requeue'],
    ['--array=4', '-a 1-3:2', '--arr=0,9%1'],
  ];
  const chosen = GROUPS.map((choices) => fc.option(fc.tuple(fc.constantFrom(...choices), fc.boolean()), { freq: 2 }));
  const cases = fc.sample(fc.noBias(fc.tuple(...chosen)), { numRuns: 12, seed: 15 }).map((all) => {
    const picks = all.filter((pick) => pick !== null);
    const lines = picks.flatMap(([option, isTyped]) => (isTyped ? [] : `#SBATCH ${option}\n`));
    return {
      title: JSON.stringify(picks),
      script: `#!/bin/bash\n${lines.join('')}$PROBE\necho out; echo err >&2\n`,
      options: picks.flatMap(([option, isTyped]) => (isTyped ? option.split(' ') : [])),
      files: { 'logs/logs/': '' },
      states: Array(/1-3:2|0,9/.test(String(picks)) ? 2 : 1).fill('completed'),
    };
  });
  return expectTheSame(cases);
});

test('a run of a sweep names, opens and fills its logs as a plain job does', () =>
  expectTheSame(SWEEP_SCRIPTS, asSweep));
