import { expect, test } from 'vitest';
import { parseDefinition } from '../../../src-main/features/sweeps/plan/definition';
import { formatSweepFile, readSweepFile } from '../../../src-main/features/sweeps/plan/sweep-file';
import { problemOf, scratch, writeIn } from '../../support/fixtures';
import { plan } from '../../support/planning';

const read = (content: string | Buffer) => readSweepFile(writeIn(scratch(), 'sweep.yaml', content));
const CLEAN = 'name: café\nscript: |\n  echo {v}\n  echo done\nparameters:\n  v: [1e-4, 0.10, 007, no, null, ""]\n';

test('values keep their spelling, in YAML and in JSON', async () => {
  expect((await read(CLEAN)).definition.parameters.v.values).toEqual(['1e-4', '0.10', '007', 'no', 'null', '']);
  const json =
    '{\n\t"name": "a", "script": "true", "workdir": null, "telemetry": false,\n\t"parameters": {"v": [1e-4, 0.10]}\n}';
  const { definition } = await read(json);
  expect(definition).toMatchObject({ parameters: { v: { values: ['1e-4', '0.10'] } }, telemetry: { enabled: false } });
  expect(definition.workdir).toBeUndefined();
});

test.each([
  ['a byte order mark', Buffer.from(`\uFEFF${CLEAN}`)],
  ['CRLF', Buffer.from(CLEAN.replaceAll('\n', '\r\n'))],
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
  ['UTF-16, big-endian', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le').swap16()],
  ['Windows-1252', Buffer.from(CLEAN, 'latin1')],
  ['keys left blank', Buffer.from(`${CLEAN}resources:\n  time:\nsetup:\nenv:\n`)],
])('a file with %s reads the same', async (_, content) => {
  expect((await read(content)).definition).toEqual((await read(CLEAN)).definition);
});

test('a placeholder needs no quotes around it', async () => {
  const { definition } = await read('name: a\nscript: go\nparameters: { n: [2] }\nresources:\n  tasks: {n}\n');
  expect(plan(definition).run(0).options).toEqual(['--ntasks=2']);
});

test('a template is found beside the file', async () => {
  const folder = scratch();
  writeIn(folder, 'jobs/bench.sh', 'echo one\r\n');
  const { definition } = await readSweepFile(writeIn(folder, 'jobs/sweep.yaml', 'name: a\ntemplate: bench.sh\n'));
  expect(definition.script).toBe('echo one\n');
});

test('a parsed definition parses to itself, as a stored one must', async () => {
  const { definition } = await read(
    `${CLEAN}constants: { c: x }\nexclude: [{ v: no }]\nsetup: [a, b]\nresources: { gpuModel: a100 }\n`,
  );
  expect(parseDefinition(JSON.parse(JSON.stringify(definition)))).toEqual(definition);
});

test.each([
  ['name: a\nscript: go\nparamters:\n  n: [1]\n', /line 3: paramters is not a known key/, /Did you mean "parameters"/],
  [
    'name: a\nscript: go\nresources:\n  nodes: 1\n  memroy: 1G\n',
    /line 5: resources.memroy is not a known key/,
    /"memory"/,
  ],
  ['name: a\nscript: go\n\nrepeats: twice\n', /line 4: repeats must be a whole number/, undefined],
  [
    'name: a\nscript: go\nparameters:\n  batch-size: [1]\n',
    /line 4: parameters.batch-size must start with a letter/,
    undefined,
  ],
  [
    'name: a\nscript: go\nparameters:\n  n:\n    - 1\n    - [2]\n',
    /line 4: Each value of the parameter "n" must be a single value/,
    undefined,
  ],
  ['name: a\n', /line 1: script is required/, undefined],
  ['name: a\ntemplate: gone.sh\n', /line 2: The template .*gone.sh cannot be read: it does not exist/, undefined],
  ['name: a\nscript: go\nname: b\n', /line 3: Map keys must be unique/, undefined],
  ['name: a\nparameters:\n  n: [1, 2\nscript: go\n', /line [34]: /, undefined],
  ['name: a\nscript: go\nversion: 2\n', /line 3: version must be 1/, undefined],
  ['name: a\nscript: go\nonPreempt: { signal: KILL }\n', /line 3: onPreempt.signal must be one of USR1/, undefined],
  ['name: a\nscript:\u00a0go\nrepeats: 2\n', /line 2: /, /Line 2 has a no-break space/],
  ['', /must be a set of keys/, undefined],
])('%j is refused with its line and field', async (content, message, hint) => {
  const problem = await problemOf(read(content));
  expect(problem.kind).toBe('input');
  expect(problem.message).toMatch(message);
  if (hint) expect(problem.hint).toMatch(hint);
});

test('a fault that shows only in planning gets its line too', async () => {
  const file = await read('name: a\nscript: go\nresources:\n  time: soon\n');
  const problem = await problemOf(() => {
    try {
      plan(file.definition);
    } catch (error) {
      throw file.locate(error);
    }
  });
  expect(problem.message).toMatch(/sweep.yaml, line 4: resources.time must be a time/);
});

test('a saved sweep file opens as the same definition', async () => {
  const rest = {
    parameters: {
      v: ['1e-4', '0.10', '007', 'no', 'null', '', '{x}', 'a: b', ' c'],
      n: { from: 1, to: 4, skip: ['2'] },
    },
    constants: { c: '{v}', r: { value: '-a -b', raw: true } },
    table: [{ t: '~' }, { t: '' }],
    exclude: [{ v: 'no' }],
    files: [{ path: '/code/src', as: 'lib/src' }],
    resources: { tasks: '{n}' },
    after: '12',
    telemetry: false,
    results: { pattern: 'loss: (\\S+)', reduce: { value: 'min' } },
  };
  for (const definition of [{}, rest].map((keys) => parseDefinition({ name: 'a', script: ' a\n\tb\n', ...keys }))) {
    expect((await read(formatSweepFile(definition))).definition).toEqual(definition);
  }
});

test('a list with decimal commas is refused, and one that is merely tight is not', async () => {
  expect((await problemOf(read('name: a\nscript: x\nparameters:\n  v: [0,5, 1,5]'))).message).toMatch(
    /line 4: .* has 0,5/,
  );
  expect((await read('name: a\nscript: x\nparameters:\n  v: [1,2,3]')).definition.parameters.v.values).toHaveLength(3);
});
