// Scripts in the shapes that users write. `$PROBE` notes a job's environment and what it was granted.
import type { Case } from '../../support/differential';

const bash = (directives: string[], body: string) =>
  `#!/bin/bash\n${directives.map((line) => `#SBATCH ${line}\n`).join('')}\n$PROBE\n${body}\n`;
const completed = (count: number) => Array(count).fill('completed');
const OWN_FIELD = 'own() { scontrol show job "$SLURM_JOB_ID" | sed -n "s/^ *$1=//p"; }';

export const SCRIPTS: Case[] = [
  { title: 'no directives', script: bash([], 'echo out; echo err >&2') },
  {
    title: 'no array, and its own name',
    script: bash([], 'echo "${SLURM_ARRAY_TASK_ID:-.}" "$SLURM_JOB_NAME"'),
    fileName: 'my job.sbatch',
  },
  {
    title: 'an array from 1 with padded logs',
    script: bash(['--array=1-3', '-o task_%3a.out'], 'sed -n "${SLURM_ARRAY_TASK_ID}p" samples'),
    files: { samples: 'a\nb\nc\n' },
    states: completed(3),
  },
  {
    title: 'an array with a step and a limit',
    script: bash(['-a 10-20:5%2'], 'seq $SLURM_ARRAY_TASK_MIN $SLURM_ARRAY_TASK_STEP $SLURM_ARRAY_TASK_MAX'),
    states: completed(3),
  },
  {
    title: 'an array on the command line, of which one task fails',
    script: bash(['--array=0-9'], '[ $SLURM_ARRAY_TASK_ID != 7 ]'),
    options: ['--array=2,7'],
    states: ['completed', 'failed'],
  },
  {
    title: 'Python with an array',
    fileName: 'fit.py',
    script: `#!/usr/bin/env python3
#SBATCH --array=3,5
import os, sys
os.system("$PROBE")
print(f"{os.environ['SLURM_ARRAY_TASK_ID']:>3}", sys.argv[1:])
`,
    args: ['--lr', '1e-3'],
    states: completed(2),
  },
  {
    title: 'Perl',
    script: '#!/usr/bin/perl\n#SBATCH -J pearl\nsystem("$PROBE"); my %h = (a => 1); print "$h{a}\\n";\n',
  },
  { title: 'tcsh', script: '#!/bin/tcsh -f\n#SBATCH -c 2\n$PROBE\nset n = (a b)\necho $n[2]\n' },
  { title: 'sh', script: '#!/bin/sh\n$PROBE\necho "${0##*/}"\n' },
  { title: 'a login shell', script: '#!/bin/bash -l\n$PROBE\nshopt login_shell\n' },
  { title: "the login's functions", script: bash([], 'module load dot; echo "$LOADEDMODULES"') },
  { title: 'a trace', script: '#!/bin/bash -x\n$PROBE\necho traced\n' },
  {
    title: 'errexit and nounset',
    script: '#!/bin/bash -eu\n$PROBE\necho "$-"; false; echo never\n',
    states: ['failed'],
  },
  {
    title: 'braces in a here-document',
    script: bash([], 'S=3\npython3 - <<END\nloss = ${S} / 7\nprint(f"{loss:.3f}", "{index} {{x}}")\nEND'),
  },
  {
    title: 'a log that is appended to',
    script: bash(['-o diary.log --open-mode=append'], 'echo today'),
    files: { 'diary.log': 'yesterday\n' },
  },
  {
    title: 'a log that is replaced',
    script: bash(['-o diary.log'], 'echo today'),
    files: { 'diary.log': 'yesterday\n' },
  },
  {
    title: 'logs in a folder, by name and user',
    script: bash(
      ['--job-name="two words"', '--output=logs/%x-%j.out', '--error=logs/%u-%8j.err'],
      'echo a; echo b >&2',
    ),
    files: { 'logs/': '' },
  },
  { title: 'a log with a space', script: bash([], 'echo here'), options: ['-o', 'my output'] },
  { title: 'no log', script: bash(['-o /dev/null'], 'echo kept >result') },
  { title: 'standard input', script: bash(['--input=numbers'], 'sort -n'), files: { numbers: '3\n1\n' } },
  { title: '-D ./', script: bash(['-D ./'], 'pwd; cat beside'), files: { beside: 'found\n' } },
  {
    title: 'a working folder of its own',
    script: bash(['--chdir=work'], 'echo "$SLURM_SUBMIT_DIR $PWD"'),
    files: { 'work/': '' },
  },
  { title: 'submitted from another folder', script: bash([], 'ls ..'), files: { 'runs/': '' }, from: 'runs' },
  {
    title: 'finds itself and its log',
    script: bash([], `${OWN_FIELD}\ncat "$(dirname "$(own Command)")/beside"; echo "$(own StdOut)" >where`),
    files: { beside: 'found\n' },
  },
  {
    title: 'submits itself again',
    script: bash(
      ['--account=biology', '-c 3', '-t 7'],
      '[ -e once ] || { mv facts once; sbatch "${BASH_SOURCE[0]}"; }',
    ),
  },
  {
    title: 'arguments',
    script: bash([], 'printf "<%s>\\n" "$@"'),
    args: ['0.01', 'two words', '', "it's $HOME *", '-o', '{index}'],
  },
  {
    title: 'exported values',
    script: bash([], 'echo "$SEED $NOTE"'),
    options: ['--export=ALL,SEED=42,NOTE=a b', '--account', 'biology'],
  },
  { title: 'nothing exported', script: bash(['--export=NONE'], 'echo "${SSH_CLIENT:+leaked}"') },
  { title: 'a comment of its own', script: bash(['--comment="paper 3"'], `${OWN_FIELD}\nown Comment`) },
  {
    title: 'a comment and an input of its own',
    script: bash(['--comment=x', '-i numbers'], 'cat; echo "$SLURM_JOB_NAME"'),
    files: { numbers: '1\n' },
  },
  {
    title: 'abbreviations, several on a line, and remarks',
    script: bash(['--job=short --cpus-per-t=2 --acco biology   # for the paper', '-t5', '--out o.%j'], 'echo ok'),
  },
  { title: 'a directive after the first command', script: '#!/bin/bash\n$PROBE\n#SBATCH -c 4\n##SBATCH -c 5\n' },
  {
    title: 'steps on two nodes',
    script: bash(['-N 2', '--ntasks-per-node=2'], "srun -l sh -c 'echo step $SLURM_STEP_ID' | sort"),
  },
  {
    title: 'GPUs and memory per CPU',
    script: bash(['-p gpu', '--gres=gpu:a100:4', '--mem-per-cpu=300M', '-c 2'], 'echo $CUDA_VISIBLE_DEVICES'),
  },
  { title: 'waits for its children', script: bash([], 'for n in 1 2; do sleep 0.$n & done; wait; jobs; echo "$?"') },
  {
    title: 'traps and variables are its own',
    script: bash(
      [],
      'trap; declare -F; compgen -v | grep -i jobdeck; echo "${!:-none}"; trap \'echo bye\' EXIT; exit 3',
    ),
    states: ['failed'],
  },
  {
    title: 'a heterogeneous job',
    script: bash(['-c 2', 'hetjob', '-c 1 -p gpu'], 'echo $SLURM_HET_SIZE $SLURM_JOB_PARTITION_HET_GROUP_1'),
  },
];

/** Directives about names, files and streams, which a parameter sweep carries out itself. */
export const SWEEP_SCRIPTS: Case[] = [
  ['-o a-%j-%8j-%A-%a-%N-%n-%t-%u-100%%.out'],
  ['-J fit', '--out=%x.out', '--err %x.err'],
  ['-o "two words.log"', '-e /dev/null'],
  ['-o old --open-mode=append'],
  ['-o old --open-mode=truncate'],
  ['-o old'],
  ['-o none', '-e err'],
  ['-o %q-%.out'],
  ['-o out', '--export=ALL,SEED=4'],
].map((directives) => ({
  title: directives.join(' '),
  script: `#!/bin/bash\n#SBATCH -J own\n${directives.map((line) => `#SBATCH ${line}\n`).join('')}
echo "\${SLURM_ARRAY_TASK_ID:-.} $SLURM_JOB_NAME $SLURM_SUBMIT_DIR $PWD $SEED"; echo warning >&2\n`,
  files: { old: 'earlier\n' },
}));
