import { expect, test } from 'vitest';
import { problemOf } from '../../support/fixtures';
import { plan } from '../../support/planning';

const optionsOf = (definition: object) => plan(definition).run(0).options;

test('25 runs under MaxArraySize=10 are submitted as arrays of 10, 10 and 5, each run once', () => {
  const { batches } = plan({ parameters: { n: { from: 1, to: 25 } } }, { maxArraySize: 10 });
  expect(batches.map(({ runs }) => runs.length)).toEqual([10, 10, 5]);
  expect(batches.flatMap(({ runs }) => runs)).toEqual([...Array(25).keys()]);
});

test('runs share an array if they ask for the same, whatever their names and logs', () => {
  const script = '#SBATCH -J {op} -o {output_dir}{op}-{n}.log\n#SBATCH -n {n}\ntrue';
  const { batches, warnings } = plan({ script, parameters: { op: ['a', 'b'], n: [18, 36] } });
  expect(batches).toMatchObject([
    { options: ['--ntasks=18'], runs: [0, 2] },
    { options: ['--ntasks=36'], runs: [1, 3] },
  ]);
  expect(warnings).toEqual([]);
});

test('directives count in every spelling, and resources win over them', () => {
  const script =
    '#!/bin/bash\n#SBATCH -pgpu --time 5 # soon\n#SBATCH --mem-per-cpu=1G --comment="a b" --gres=gpu:v100:2,scratch:1\ntrue';
  expect(optionsOf({ script })).toEqual([
    '--partition=gpu',
    '--time=5',
    '--mem-per-cpu=1G',
    '--comment=a b',
    '--gres=gpu:v100:2,scratch:1',
  ]);
  expect(optionsOf({ script, resources: { time: '1h30m', memory: '1.5G', gpuModel: 'a100' } })).toEqual([
    '--partition=gpu',
    '--time=1:30:00',
    '--comment=a b',
    '--mem=1536M',
    '--gres=scratch:1,gpu:a100:2',
  ]);
});

test.each([
  ['--gpus=4', { gpuModel: 'a100' }, '--gpus=a100:4'],
  ['--gpus-per-task=v100:1', { gpuModel: 'a100' }, '--gpus-per-task=a100:1'],
  ['--gres=gpu:v100:1', { gpus: 2 }, '--gres=gpu:v100:2'],
  ['--gres=gpu:a100', { gpus: 2 }, '--gres=gpu:a100:2'],
  ['--gres=gpu', { gpuModel: 'a100' }, '--gres=gpu:a100:1'],
  ['--gpus=4', { gpus: 1 }, '--gpus=1'],
  ['--gpus-per-node=4', { gpus: 2 }, '--gpus-per-node=2'],
  ['--gpus-per-task=v100:1', { gpus: 2 }, '--gpus-per-task=v100:2'],
  ['--gres=gpu:2', { extra: '--gpus-per-node=4' }, '--gpus-per-node=4'],
  ['', { gpuModel: 'a100', extra: '--gpus=4' }, '--gpus=a100:4'],
])('%s with the resources %j keeps what they do not say', (directive, resources, option) => {
  expect(optionsOf({ script: `#SBATCH ${directive}\ntrue`, resources })).toEqual([option]);
});

test('several GPU models become a choice of node features', () => {
  const resources = { gpus: 2, gpuModel: ['a100', 'v100'], constraint: 'intel', exclusive: true, extra: '-H --nice=5' };
  expect(optionsOf({ resources })).toEqual([
    '--constraint=(intel)&(a100|v100)',
    '--exclusive',
    '--hold',
    '--nice=5',
    '--gres=gpu:2',
  ]);
});

test.each([
  [{ script: 'echo {lrr}', parameters: { lr: [1] } }, /Nothing defines \{lrr\}.*Did you mean "lr"/],
  [{ script: 'true\necho\u00a0hi' }, /Line 2 of the script has a no-break space/],
  [{ script: '#SBATCH -G 4\ntrue', resources: { gpus: 2 } }, /GPUs counts for the whole job/],
  [{ parameters: { lr: [1] } }, /lr is never used/],
  [{ resources: { partition: 'gpus' } }, /no partition "gpus". Did you mean "gpu"/],
  [{ script: 'true\n#SBATCH -N 2' }, /Line 2 of the script is ignored/],
])('%j is warned about', (definition, warning) => {
  expect(plan(definition).warnings).toContainEqual(expect.stringMatching(warning));
});

test.each([
  [{ resources: { time: 'soon' } }, 'resources.time'],
  [{ resources: { memory: '4 gigs' } }, 'resources.memory'],
  [{ resources: { nodes: '{n}' }, parameters: { n: [1, 'two'] } }, 'resources.nodes'],
  [{ resources: { partition: 'a\n#SBATCH --qos=high' } }, 'resources.partition'],
  [{ resources: { gpuModel: ['a100', 'h100'] } }, 'resources.gpuModel'],
  [{ script: '#SBATCH --array=1-9\ntrue' }, 'script'],
  ...['--cluster=b', '--cluster b', '-Mb', '--arr=1-9', '--wr=true', '--test'].map((option) => [
    { script: `#SBATCH ${option}\ntrue` },
    'script',
  ]),
  [{ resources: { extra: '--cluster=b' } }, 'resources.extra'],
])('%j is refused at %s', async (definition, field) => {
  expect(await problemOf(() => plan(definition))).toMatchObject({ kind: 'input', field });
});

test('a script is its own lines, after the folder, the environment and the set-up', () => {
  const definition = {
    script: '#SBATCH -N 1\r\nrun {n}\r\n',
    setup: 'source env.sh',
    env: { A: 'b c' },
    workdir: 'project',
    parameters: { n: ['007'] },
  };
  expect(plan(definition).run(0).script).toBe(
    '#!/bin/bash -l\n#SBATCH -N 1\neval "${JOBDECK_OPEN_LOGS-}"\ncd "$HOME"/project || exit\nexport SLURM_SUBMIT_DIR="$PWD"\nexport JOBDECK_PARAM_n=007\nexport A=\'b c\'\nsource env.sh\n\nrun 007\n',
  );
});

test('an abbreviated option is the option, so resources win over it and the wrapper takes its log', () => {
  const script = '#SBATCH --part=gpu --tasks-per=2 --mem-per-c=1G --out=a.log --requeue=expedite\ntrue';
  const { options, prologue } = plan({ script, resources: { partition: 'main', memory: '1G' }, onPreempt: true }).run(
    0,
  );
  expect(options).toEqual(['--partition=main', '--ntasks-per-node=2', '--requeue=expedite', '--mem=1G']);
  expect(prologue).toContain('a.log');
});

test('a model goes into every option that asks for GPUs, and a script may name the cluster that it goes to', () => {
  const script = '#SBATCH --gpus=8 --gpus-per-node=4 -M Wice\ntrue';
  expect(plan({ script, resources: { gpuModel: 'a100' } }, { login: 'SLURM_CLUSTERS=wice' }).run(0).options).toEqual([
    '--gpus-per-node=a100:4',
    '--gpus=a100:8',
  ]);
});

test.each([
  [
    'a default time past the QOS',
    { resources: { qos: 'short' } },
    'DefaultTime=01:00:00',
    '',
    [/1:00:00 by default.*QOS short/],
  ],
  ['no default time', { resources: { qos: 'short' } }, 'DefaultTime=NONE', '', []],
  ['a QOS and a time from the login', {}, '', 'SBATCH_QOS=short\nSBATCH_TIMELIMIT=45', [/45:00, and QOS short/]],
  ['a partition from the login', { resources: { time: '3h' } }, '', 'SBATCH_PARTITION=gpu', []],
  ['a hidden partition', { resources: { partition: 'ours' } }, '\nPartitionName=ours Hidden=YES', '', []],
  ['a choice of QOS', { resources: { qos: 'short,share', time: '45' } }, 'AllowQos=short,share', '', []],
  ['a QOS of percentages', { resources: { qos: 'share', cpus: 20 } }, '', '', []],
])('the warnings for %s', (_, definition, main, login, warnings) => {
  const site = { partitions: `PartitionName=main ${main}`, qos: 'short||00:30:00||||\nshare|Relative|||cpu=10||' };
  expect(plan(definition, { site, login }).warnings).toEqual(warnings.map((words) => expect.stringMatching(words)));
});
