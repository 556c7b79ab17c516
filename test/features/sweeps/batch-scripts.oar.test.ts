import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { words } from '../../../src-main/platform/connection/quote';
import { onOar } from '../../lab/oar';
import { scriptTools } from '../../support/batch-script-tools';
import { filesIn, layOut, type Case } from '../../support/differential';
import { openWatchedOar } from '../../support/oar-profile';

async function open() {
  const lab = await openWatchedOar();
  return { ...lab, ...scriptTools(lab) };
}

const PROBE = `env | grep '^OAR' | grep -v NODE | sort; pwd; wc -l <"$OAR_NODEFILE"; echo "$0" "$@"`;
const SCRIPTS: Case[] = [
  { title: 'no directives', script: `#!/bin/bash\n${PROBE}; echo '{index}' >&2\n`, args: ['0.01', 'two words'] },
  {
    title: 'a name, logs, a folder and resources',
    script: `#!/bin/sh\n#OAR -n fit\n#OAR -l /host=1/core=2,walltime=0:10\n#OAR --project lab\n#OAR -O %jobname%.%jobid%.log\n#OAR -E err\n${PROBE}\n`,
  },
  {
    title: 'an array',
    script: `#!/bin/sh\n#OAR --array 2\n{ ${PROBE}; } >task$OAR_ARRAY_INDEX\n`,
    states: ['completed', 'completed'],
  },
  {
    title: 'a file of arguments, in Python',
    script:
      '#!/usr/bin/env python3\n#OAR --array-param-file lines\nimport sys\nprint(f"{sys.argv[1:]}")\nsys.exit(len(sys.argv) - 2)\n',
    files: { lines: '# sizes\na\n"b c" d\n' },
    states: ['completed', 'failed'],
  },
];
const neutral = (text: string) => text.replace(/(?<=_?ID=|OAR\.|fit\.|oar\/)\d+/g, 'ID');

test('scripts leave the same files and see the same variables as under oarsub -S', async () => {
  const { cli, root, wait } = await open();
  const ids = [];
  for (const [index, each] of SCRIPTS.entries()) {
    const [plain, ours] = [`${root}/plain/${index}`, `${root}/ours/${index}`];
    const command = words([`${plain}/job.sh ${words(each.args ?? [])}`]);
    onOar(`${layOut(ours, each)}\n${layOut(plain, each)}\noarsub -S ${command}`);
    const sent = await cli.run(
      'submit',
      `${ours}/job.sh`,
      '-c',
      'lab',
      '--remote',
      '--json',
      '--',
      ...(each.args ?? []),
    );
    expect(sent.status, sent.stderr).toBe(0);
    ids.push(JSON.parse(sent.stdout).id);
  }
  await expect.poll(() => onOar('oarstat -u')).toBe('');
  for (const [index, { title, states = ['completed'] }] of SCRIPTS.entries()) {
    const expected = filesIn(`${root}/plain/${index}`, neutral);
    expect(expected.length).toBeGreaterThan(2);
    expect.soft(filesIn(`${root}/ours/${index}`, neutral), title).toEqual(expected);
    expect
      .soft(
        (await wait(ids[index])).runs.map(({ state }) => state),
        title,
      )
      .toEqual(states);
  }
});

test('a task is retried with its index and its arguments, and has logs and samples', async () => {
  const { cli, root, send, wait, logOf, textOf } = await open();
  writeFileSync(`${root}/lines`, 'a\n"b c"\n');
  const { id } = await send(
    '#!/bin/sh\n#OAR --array-param-file lines\necho "$OAR_ARRAY_INDEX <$1>" | tee -a seen; sleep 3; [ "$1" = a ] || [ -e mended ]\n',
  );
  expect((await wait(id)).runs).toMatchObject([{ state: 'completed' }, { state: 'failed', exitCode: 1 }]);
  writeFileSync(`${root}/mended`, '');
  await cli.json('sweep', 'retry', id);
  const { runs } = await wait(id);
  expect(runs[1]).toMatchObject({ state: 'completed', attempts: 2 });
  expect(textOf('seen').trim().split('\n').sort()).toEqual(['1 <a>', '2 <b c>', '2 <b c>']);
  expect(await logOf(runs[1].jobId)).toBe('2 <b c>\n');
  expect((await cli.json('telemetry', '-c', 'lab', '--job', runs[1].jobId)).streams).toHaveLength(1);
});

test('a job goes again with its arguments, project and resources, once although the reply is lost', async () => {
  const { root, place, resubmit, wait, textOf, fault } = await open();
  place(
    '#!/bin/sh\n#OAR -n fit\necho "<$1> $OAR_JOB_NAME $OAR_PROJECT_NAME $OAR_JOB_WALLTIME $(wc -l <$OAR_NODEFILE) $PWD" >>seen\n',
  );
  const reply = onOar(`cd ${root}; oarsub --project lab -l core=2,walltime=0:07 -S "./job.sh 'a b'"`);
  await expect.poll(() => onOar('oarstat -u')).toBe('');
  fault('oarsub', 'real "$@" >/dev/null');
  expect((await wait((await resubmit(/OAR_JOB_ID=(\d+)/.exec(reply)[1])).id)).status).toBe(0);
  expect(textOf('seen')).toBe(`<a b> fit lab 0:7:0 2 ${root}\n`.repeat(2));
});
