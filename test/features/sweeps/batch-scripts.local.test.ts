import { expect, test } from 'vitest';
import { scratch, writeIn } from '../../support/fixtures';
import { open } from '../../support/this-computer';

test('without a scheduler, a script runs as it is with its arguments, and an array is refused by line', async () => {
  const { cli, wait, logOf } = await open();
  const folder = scratch();
  const send = (script: string, ...args: string[]) =>
    cli.run('submit', writeIn(folder, 'job.sh', script), '-c', 'local', '--from', folder, '--json', ...args);
  const { stdout, stderr } = await send('#!/bin/sh\n#SBATCH -c 2\necho "$0 in $PWD: {index} <$1>"\n', '--', 'a b');
  expect(stderr).toContain('#SBATCH directives in the script have no effect');
  const { runs } = await wait(JSON.parse(stdout).id);
  expect(await logOf(runs[0].jobId)).toBe(`${folder}/job.sh in ${folder}: {index} <a b>\n`);

  for (const [script, words] of [
    ['#!/bin/sh\n#SBATCH --array=1-3\n', 'Line 2 of the script asks for an array'],
    ['', 'job.sh is empty'],
    ['#!/bin/sh\n\0', 'not a text file'],
  ])
    expect(await send(script)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
