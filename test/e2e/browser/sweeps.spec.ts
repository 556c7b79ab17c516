import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { ROOT } from '../../support/paths';
import { audit } from '../audit';
import type { Deck } from '../deck';
import { expect, test } from '../fixtures';

async function download(deck: Deck, menu: string, item: string | RegExp) {
  const [file] = await Promise.all([deck.page.waitForEvent('download'), deck.choose(menu, item)]);
  return readFileSync(await file.path());
}

test('a pasted table is tried, sent, repaired, extended, charted, fetched, forgotten, adopted and deleted', async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  const code = `${cli.home}/code`;
  mkdirSync(code);
  writeFileSync(`${code}/.gitignore`, '*.bin');
  writeFileSync(`${code}/huge.bin`, 'x');
  writeFileSync(
    `${code}/train.sh`,
    'for step in 1 2 3; do echo "step=$step loss=$(($1 * $2 + 9 - step + $3))"; done; [ $1 != 2 ]',
  );
  await deck.go('This computer', 'Submit');
  await deck.script().fill('sh train.sh {depth} {width} {repeat}');
  await deck.button('Table of runs').click();
  await deck.field('Table of runs').fill('Depth\n0,5');
  await expect(page.getByText(/"0,5" in cell A2/).first()).toBeVisible();
  await deck.field('Table of runs').fill('My runs\nDepth\n1\n2\n');
  await deck.addParameter('width', '[1, 2, 3]');
  await deck.button('3').click();
  await deck.field('Repeats').fill('2');
  await deck.field('Time limit').fill('30');
  await deck.select('Objective', 'Minimize');
  await deck.field('Value to minimize').fill('loss');
  await deck.field('Secrets').fill('A_TOKEN');
  await deck.pickLocal('Send a local folder', code);
  await expect(page.getByText(/^2 files, .* keeps back 1 more: huge.bin/)).toBeVisible();
  await expect(deck.preview()).toContainText('At most 4 core-hours');
  await audit(page, 'full form');
  await deck.button('Try one run first').click();
  await deck.field('A_TOKEN').fill('typed');
  await audit(page, 'secrets');
  await deck.button('Continue').click();
  await expect(deck.progress()).toHaveAccessibleName('1 completed, 7 unsent');
  await deck.button('Submit the other 7 runs').click();
  await expect(deck.progress()).toHaveAccessibleName('4 completed, 4 failed');

  await deck.view('Grid');
  await page.getByRole('button', { name: /^Run 4: Failed/ }).click();
  await audit(page, 'grid');
  writeFileSync(`${code}/train.sh`, readFileSync(`${code}/train.sh`, 'utf8').replace('[ $1 != 2 ]', 'echo mended'));
  await deck.button('Retry 4 failed').click();
  await deck.field('Send the local files as they are now').check();
  await audit(page, 'retry');
  await deck.button('Retry 4 runs').click();
  await expect(deck.progress()).toHaveAccessibleName('8 completed');
  await expect(page.getByRole('log')).toContainText('mended');
  await deck.select('Attempt', 'Attempt 1');
  await expect(page.getByRole('log')).toHaveText(/loss=8\s*$/);

  writeFileSync(`${code}/train.sh`, 'false');
  await deck.choose('More', 'Add values');
  await deck.button('3').click();
  await expect(deck.preview()).toContainText('The local files have changed');
  await expect(deck.button('Submit 4 runs to This computer')).toBeDisabled();
  await audit(page, 'changed files');
  await deck.field('The files that were sent before').check();
  await deck.button('Submit 4 runs to This computer').click();
  await expect(deck.progress()).toHaveAccessibleName('12 completed');
  await deck.view('Submissions');
  await expect(page.getByRole('heading', { name: /^Queued as/ })).toHaveCount(4);

  await deck.view('Results');
  const figure = page.getByRole('figure', { name: 'loss against width' });
  await expect(figure).toContainText(/Best: run 0 with 7 .*kept apart.* up to 2 values/s);
  await deck.select('Best is', 'Not chosen');
  await expect(figure).not.toContainText('Best');
  await deck.select('Best is', 'Lowest');
  await audit(page, 'results');
  await deck.select('Best is', 'Highest');
  await deck.button('Heat map').click();
  await expect(page.getByRole('figure')).toContainText('Best: run 11 with 13');
  const png = await download(deck, 'Export', 'PNG');
  expect([png.subarray(1, 4).toString(), png.length > 10_000]).toEqual(['PNG', true]);
  expect(JSON.parse(String(await download(deck, 'Export', 'JSON')))[11]).toMatchObject({
    depth: '2',
    width: '3',
    repeat: 1,
    loss: 13,
    revision: 2,
  });
  await deck.select('Values printed many times', 'all');
  await expect(page.getByRole('figure', { name: 'loss against step' })).toBeVisible();
  expect(
    String(await download(deck, 'Export', /^CSV$/))
      .trim()
      .split('\n'),
  ).toHaveLength(1 + 12 * 3);

  await deck.button('Reading').click();
  await deck.select('Values are', 'regex');
  await deck.field('Pattern').fill('step=1 loss=(?<first>');
  await expect(deck.dialog()).toContainText('is not a regular expression');
  await deck.field('Pattern').fill('step=1 loss=(?<first>\\d+)');
  await expect(deck.field('Values found')).toHaveText(/first\s*9/);
  await audit(page, 'reading');
  await deck.button('Read all runs this way').click();
  await expect(page.getByRole('figure', { name: /^first against/ })).toBeVisible();

  await deck.choose('More', 'Fetch files');
  await deck.field('Files').fill('stdout.log');
  await deck.field('Into').fill(`${code}/new`);
  await deck.button('Fetch').click();
  await expect(page.getByRole('list', { name: 'Transfers' })).toContainText('Downloaded 12 files');
  expect(readFileSync(`${code}/new/depth=2,width=3,repeat=1/stdout.log`, 'utf8')).toContain('loss=13');
  await deck.go('This computer', 'Files');
  await expect(page.getByRole('list', { name: 'Transfers' })).toBeHidden();
  await deck.go('This computer', 'Sweeps');
  await deck.rows('Sweeps').click();
  await expect(page.getByRole('list', { name: 'Transfers' })).toBeVisible();

  const [{ id, directory }] = await cli.json('sweep', 'list');
  await deck.choose('More', 'Delete');
  await page.getByLabel('Keep the folder').check();
  await deck.button('Forget the sweep').click();
  await deck.button('Adopt a sweep').click();
  await deck.button(id).click();
  await deck.button('Adopt').click();
  await expect(deck.progress()).toHaveAccessibleName('12 completed');
  await deck.choose('More', 'Delete');
  await expect(deck.dialog()).toContainText(/It holds \d+/);
  await deck.button('Delete the sweep').click();
  await expect(page.getByText('No sweeps yet')).toBeVisible();
  expect(existsSync(directory)).toBe(false);
});

test('a change to a sweep outlasts a restart, says what it sends in a trial, and goes with its sweep', async ({
  deck,
  cli,
}) => {
  const path = `${cli.home}/mend.json`;
  const definition = { name: 'mend', script: 'false', parameters: { n: [1, 2, 3] }, resources: { time: '5' } };
  writeFileSync(path, JSON.stringify(definition));
  const { id } = await cli.json('sweep', 'submit', path, '-c', 'local', '--trial');
  await deck.go('This computer', 'Sweeps');
  await deck.rows('Sweeps', 'mend').click();
  await deck.button('Retry 1 failed').click();
  await deck.dialog().getByLabel('Time limit').fill('7');
  await deck.button('Change the script or more…').click();
  await deck.script().fill('echo mended; [ {n} != 3 ]');
  await expect.poll(() => readFileSync(`${cli.home}/drafts.json`, 'utf8')).toContain('echo mended');
  await deck.restart();
  await expect(deck.script()).toContainText('echo mended');
  await expect(deck.field('Time limit of the retry')).toHaveValue('7');
  await expect(deck.preview()).toContainText('Submit the other 2 runs');
  await audit(deck.page, 'change in a trial');
  await deck.button('Submit 1 run to This computer').click();
  await expect(deck.progress()).toHaveAccessibleName('1 completed, 2 unsent');
  await deck.button('Submit the other 2 runs').click();
  await expect(deck.progress()).toHaveAccessibleName('2 completed, 1 failed');
  const { runs } = await cli.json('sweep', 'status', id);
  expect(runs.map(({ overrides }) => overrides)).toEqual([{ time: '7' }, undefined, undefined]);

  await deck.choose('More', 'Add values');
  await deck.field('Values').fill('1, 2, 4');
  await deck.button('Submit 1 run to This computer').click();
  await expect(deck.progress()).toHaveAccessibleName('3 completed, 1 failed');
  await expect(deck.button('Retry 1 failed')).toBeHidden();

  await deck.choose('More', 'Add values');
  await expect(deck.button('Discard the change')).toBeVisible();
  await cli.json('sweep', 'delete', id, '--yes');
  await expect(deck.button('Submit 1 run to This computer')).toBeEnabled();
  await expect.poll(() => readFileSync(`${cli.home}/drafts.json`, 'utf8')).not.toContain(id);
});

test('the form offers to resume the same sweep if that was interrupted', async ({ deck, cli }) => {
  const path = `${cli.home}/cut.yaml`;
  writeFileSync(path, 'name: cut\nscript: "true"\nrepeats: 2');
  const { id } = await cli.json('sweep', 'submit', path, '-c', 'local', '--trial');
  await cli.run('sweep', 'wait', id);
  // As a kill between two arrays leaves it.
  await deck.close();
  const stored = `${cli.home}/sweeps/${id}.json`;
  writeFileSync(stored, JSON.stringify({ ...JSON.parse(readFileSync(stored, 'utf8')), submitting: 'sending' }));
  await deck.open();
  await deck.go('This computer', 'Submit');
  await deck.button('Open').click();
  await deck.pickLocal(deck.page.getByRole('menuitem', { name: /on this computer/ }), cli.home, ['cut.yaml']);
  await deck.button('Submit 2 runs to This computer').click();
  await expect(deck.preview()).toContainText(`submitted as ${id}`);
  await audit(deck.page, 'interrupted');
  await deck.button('Resume it').click();
  await expect(deck.progress()).toHaveAccessibleName('2 completed');
  expect(await cli.json('sweep', 'list')).toHaveLength(1);
});

test('a Python template fills the form, takes a module, and is saved as a template and a sweep file', async ({
  deck,
  cli,
}) => {
  test.skip(!existsSync('/usr/share/modules/modulefiles/dot'), 'Environment Modules is not installed');
  writeFileSync(`${cli.home}/job.tmpl`, '#!/bin/bash\necho {nodes:02d} {tasks} ${{LOADEDMODULES}}\n');
  await deck.go('This computer', 'Submit');
  await deck.button('Open').click();
  await deck.pickLocal(deck.page.getByRole('menuitem', { name: /on this computer/ }), cli.home, ['job.tmpl']);
  await expect(deck.field('Braces')).toContainText('Python');
  await deck.field('Values').first().fill('1, 2, 4');
  await deck.field('Values').last().fill('8, 16, 32');
  await deck.select('Pairing', 'Paired with nodes');
  await deck.button('Exclusion').click();
  await deck.page.getByLabel('nodes =').fill('1');
  await deck.button('Pick or save a set-up').click();
  await deck
    .dialog()
    .getByLabel(/^\s*dot/)
    .check();
  await deck.field('Save under a name').fill('tools');
  await audit(deck.page, 'set-up');
  await deck.button('Save and use').click();
  await deck.choose('Save', 'As a template');
  await deck.button('Save the template').click();

  await deck.choose('Open', 'GPU training grid');
  await expect(deck.button('Submit 36 runs to This computer')).toBeEnabled();
  await deck.restart();
  await deck.choose('Open', 'job');
  writeFileSync(`${cli.home}/saved.yaml`, await download(deck, 'Save', 'As a sweep file'));
  expect((await cli.json('sweep', 'plan', `${cli.home}/saved.yaml`, '-c', 'local')).runs).toMatchObject([
    { parameters: { nodes: '2', tasks: '16' } },
    { parameters: { nodes: '4', tasks: '32' } },
  ]);
  await deck.button('Submit 2 runs to This computer').click();
  await expect(deck.page.getByRole('log')).toHaveText('02 16 dot');
});

test('the MPI example ends in latency against message size, a line per process count', async ({ deck, cli }) => {
  // A stand-in for mpirun, which prints what a real run of the benchmarks printed.
  const tools = `${cli.home}/tools`;
  mkdirSync(tools);
  for (const name of ['mpirun', 'IMB-MPI1']) {
    const script = `#!/bin/sh\nsed "/Benchmarking Barrier/,\\$d; s/Benchmarking Allreduce/Benchmarking $6/; s/= 2 /= $2 /" ${ROOT}test/fixtures/outputs/imb.txt`;
    writeFileSync(`${tools}/${name}`, script, { mode: 0o755 });
  }
  await deck.go('This computer', 'Submit');
  await deck.choose('Open', 'MPI collectives');
  await deck.field('Set-up lines').fill(`PATH="${tools}:$PATH"`);
  await deck.button('Submit 52 runs to This computer').click();
  await expect(deck.progress()).toHaveAccessibleName('52 completed');
  await deck.view('Results');
  await expect(deck.page.getByRole('figure', { name: 't_avg_usec against bytes, collective=Reduce' })).toBeVisible();
  await expect(deck.field('A line for each')).toHaveText('n_procs');
});
