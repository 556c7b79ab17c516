// Follows docs/getting-started.md on the lab. PRINT_OUTPUT=1 prints what each command said, for pasting into the page.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import startLab, { cancelEverything, LAB } from '../lab/slurm';
import { scratch, writeIn } from '../support/fixtures';
import { InProcessCli } from '../support/in-process-cli';
import { ROOT } from '../support/paths';

const PAGE = readFileSync(`${ROOT}docs/getting-started.md`, 'utf8');
const FILES = [...PAGE.matchAll(/\sas\s`([\w.]+)`:\n\n```\w+\n(.*?)```/gs)];
const STEPS = [...PAGE.matchAll(/^\$ jobdeck (.*)\n((?:(?!\$ |```).*\n)*)/gm)];

const SWEEP_ID = /^\w+-\w{6}(?=: )/m;
/** The columns that differ from one cluster or day to the next, and those that also do until the runs have ended. */
const VARYING = ['DETAIL', 'JOB', 'TIME', 'NODES', 'runSeconds', 'peakMemoryBytes'];
const UNSETTLED = ['STATE', 'EXIT', 'REASON'];

beforeAll(() => void startLab());

/** Splits an output into its ids, and all that must be the same as on the page. */
function parse(output: string, isSettled: boolean) {
  const rows = output
    .trim()
    .split('\n')
    .map((line) => line.split(/ {2,}/));
  const [header = [], ...body] = rows.filter((cells) => cells.length > 1);
  const ignored = isSettled ? VARYING : [...VARYING, ...UNSETTLED];
  const lines = rows.filter((cells) => cells.length === 1).map(([line]) => line.replace(/^\/.*/, 'FOLDER'));
  return {
    ids: [SWEEP_ID.exec(output)?.[0], ...body.map((cells) => cells[header.indexOf('JOB')])],
    lines: lines.map((line) => (isSettled ? line : line.replace(/: \d.*/, ': ')).replace(SWEEP_ID, 'ID')),
    table: [header, ...body.map((cells) => cells.filter((_, column) => !ignored.includes(header[column])))],
  };
}

test('the commands of Getting started print what the page shows', async () => {
  onTestFinished(cancelEverything);
  const cli = new InProcessCli(scratch());
  // What stands on the lab for a word of the page.
  const words = new Map<string | undefined, unknown>(
    FILES.map(([, name, text]) => [name, writeIn(cli.home, name, text)]),
  );
  words.set('me@login.example.org', [LAB.host, '--ssh-config', LAB.sshConfig]);
  const statuses: number[] = [];

  for (const [, command, shown] of STEPS) {
    const args = command.split(' ').flatMap((word) => words.get(word) ?? word) as string[];
    const { status, stdout, stderr } = await cli.run(...args);
    if (process.env.PRINT_OUTPUT) process.stdout.write(`$ jobdeck ${command}\n${stderr}${stdout}`);
    const [real, page] = [stderr + stdout, shown].map((output) => parse(output, !/submit|retry/.test(command)));
    expect.soft({ ...real, ids: [] }, command).toEqual({ ...page, ids: [] });
    page.ids.forEach((id, index) => words.set(id, real.ids[index]));
    statuses.push(status);
  }

  // Only the wait for the runs that fail exits with 1.
  expect(statuses).toEqual([0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0]);
});
