// The main job from start to end, in whichever host the project names.
import { onLab } from '../lab/slurm';
import type { Cli } from '../support/cli';
import { shareOfCore, timedBurn } from '../support/workloads';
import type { Deck } from './deck';
import { expect, test } from './fixtures';

/** Only the first run works, so that it has a core to itself. The others wait as long. */
const SCRIPT = `echo "$GREETING {colour} x {size} in $(basename "$PWD")"
echo "<b>warning</b>" >&2
if [ {index} = 0 ]; then ${timedBurn(6)}; sleep 3; else sleep 2; fi
echo finished`;

async function sweepFromFormToChart(deck: Deck, cli: Cli, cluster: string) {
  await deck.field('Name').fill('colours');
  await deck.script().fill(SCRIPT);
  await deck.addParameter('colour', 'red, "sky, blue", it\'s');
  await deck.addParameter('size', { from: '0.1', to: '0.3', step: '0.2' });
  await deck.field('Set-up lines').fill('GREETING=hello');
  await deck.field('Working folder').fill('/tmp');
  await deck.field('Time limit').fill('5m');
  await deck.field('Seconds per sample').fill('1');
  await expect(deck.preview().getByRole('heading')).toHaveText('6 runs');
  await deck.field('Run to preview').fill('3');
  await expect(deck.preview()).toContainText('echo "$GREETING sky, blue x 0.3 in');
  await deck.button(`Submit 6 runs to ${cluster}`).click();

  // The first run is open by itself, and its log and its curve grow while it runs.
  await expect(deck.page.getByRole('log')).toHaveText('hello red x 0.1 in tmp');
  await deck.tab('Usage');
  await expect(deck.page.getByRole('figure', { name: 'CPU', exact: true })).toBeVisible();
  await expect(deck.rows('Runs').first()).toContainText('Running');
  await expect(deck.progress()).toHaveAccessibleName('6 completed');
  const [{ id }] = await cli.json('sweep', 'list');
  const share = shareOfCore((await cli.json('sweep', 'status', id)).runs[0], 6);
  await expectFinishedSweep(deck, share);

  await deck.restart();
  await expect(deck.progress()).toHaveAccessibleName('6 completed');
  await expectFinishedSweep(deck, share);
  await deck.go(cluster, 'Sweeps');
  await expect(deck.rows('Sweeps')).toContainText(['colours']);
  await deck.go(cluster, 'Jobs');
  await expect(deck.rows('Jobs', 'colours').first()).toContainText('6 completed');
  await deck.go(cluster, 'Submit');
  await expect(deck.script()).toContainText('echo finished');
  await expect(deck.button(`Submit 6 runs to ${cluster}`)).toBeEnabled();
}

async function expectFinishedSweep(deck: Deck, share: number) {
  await deck.tab('Usage');
  await expect(deck.page.getByRole('tabpanel')).toContainText(/(8|9|1\d) samples/);
  await expect.poll(async () => (await deck.chart('CPU')).curvePixels).toBeGreaterThan(200);
  // One core for six seconds of nine.
  const { mean, peak } = await deck.chart('CPU');
  expect(peak).toBeGreaterThan(70 * share);
  expect(peak).toBeLessThan(115);
  expect(mean / peak).toBeGreaterThan(0.4 * share);
  expect(mean / peak).toBeLessThan(0.8);

  await deck.rows('Runs', /it's\s*0\.3/).click();
  await expect(await deck.tab('Output')).toContainText("hello it's x 0.3 in tmp\nfinished");
  await expect(await deck.tab('Errors')).toContainText('<b>warning</b>');
  await expect(await deck.tab('Script')).toContainText('GREETING=hello');
}

test(
  'on Slurm: add the cluster, submit a 3 x 2 sweep, watch it, chart it, and find it all after a restart',
  { tag: '@cpu' },
  async ({ deck, cli, lab }) => {
    await deck.describeCluster('lab', lab.sshConfig, lab.tcshHost);
    await deck.field('Work folder').fill(onLab('mktemp -d', lab.tcshHost));
    await deck.button('Check').click();
    await expect.poll(() => deck.checks()).toEqual(Array(5).fill('passed'));
    await deck.button('Save').click();

    await deck.go('lab', 'Submit');
    await deck.select('Partition', 'gpu');
    await deck.select('Account', 'biology');
    await deck.select('GPU model', 'a100');
    await expect(deck.preview()).toContainText('--partition=gpu --account=biology --gres=gpu:a100:1');
    await sweepFromFormToChart(deck, cli, 'lab');
  },
);

test('on this computer: the same', { tag: '@cpu' }, async ({ deck, cli }) => {
  await deck.go('This computer', 'Submit');
  await expect(deck.field('Partition')).toBeHidden();
  await sweepFromFormToChart(deck, cli, 'This computer');
});

test('the example runs from the first screen, and goes on while the app is closed', async ({ deck, cli }) => {
  await expect(deck.button('Add a cluster')).toBeVisible();
  await deck.button('Run an example here').click();
  await expect(deck.page.getByRole('log')).toContainText('estimate=3.1');
  await deck.close();
  await expect
    .poll(async () => (await cli.json('jobs', '-c', 'local')).length, { timeout: 150_000, intervals: [2000] })
    .toBe(0);
  await deck.open();
  await expect(deck.progress()).toHaveAccessibleName('6 completed');
  await expect(deck.page.getByRole('log')).toContainText('pi=3.14');
});

test('jobs are sorted, filtered, unfolded, inspected and acted on', async ({ deck, cli, lab }) => {
  const [trainer, array] = onLab(`cd "$(mktemp -d)"
    sbatch --parsable -J '<i>trainer</i>' -p gpu --gres=gpu:v100:2 -t 30 -e err.log --wrap 'echo careful >&2; for i in $(seq 999); do echo step $i; sleep 1; done'
    sbatch --parsable -J bootstrap -a 1-900 -b now+1hour --wrap true`).split('\n');
  const queue = (id: string) => onLab(`squeue -h -r -j ${id} -o %T,%r | sort | uniq -c`).replace(/\s+/g, ' ');
  // Added from the command line while the window is open.
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  await expect.poll(() => queue(trainer)).toContain('RUNNING');
  await deck.go('lab', 'Jobs');
  await deck.button('Refresh').click();
  const [trainerRow, arrayRow] = [deck.rows('Jobs', '<i>trainer</i>').first(), deck.rows('Jobs', '×900').first()];
  await expect(trainerRow).toContainText(/Running\s*gpu\s*gpu01\s*2 × v100\s*0:\d\d \/ 30:00/);
  await expect(arrayRow).toContainText(/900 pending.*BeginTime/s);

  await trainerRow.click();
  const lines = async () => (await deck.page.getByRole('log').innerText()).split('\n').length;
  const seen = await lines();
  await expect.poll(lines).toBeGreaterThan(seen + 1);
  await expect(await deck.tab('Errors')).toContainText('careful');
  await expect(await deck.tab('Details')).toContainText(/MinMemoryCPU\s*1000M/);

  await deck.button(/^Waiting/).click();
  await arrayRow.click();
  await expect(deck.grid('Jobs')).toHaveAttribute('aria-rowcount', '902');
  expect(await deck.rows('Jobs').count()).toBeLessThan(80);
  await deck.page.keyboard.press('End');
  await deck.page.keyboard.press('Shift+ArrowUp');
  await expect(deck.rows('Jobs').last()).toContainText(`${array}_900`);
  await deck.button('Hold').click();
  await expect.poll(() => queue(array)).toBe('898 PENDING,BeginTime 2 PENDING,JobHeldUser');
  await deck.button('Release').click();
  await expect.poll(() => queue(array)).not.toContain('Held');

  await deck.button(/^All/).click();
  await deck.field('Filter jobs').fill('no such thing');
  await deck.button('Show all jobs').click();
  await deck.field('Filter jobs').fill('v100 running');
  await expect(deck.rows('Jobs')).toHaveCount(1);
  await trainerRow.click();
  await deck.button('Requeue').click();
  await deck.dialog('Requeue 1 job on lab?').getByRole('button', { name: 'Requeue 1 job' }).click();
  await expect.poll(() => queue(trainer)).toContain('PENDING');

  await deck.field('Filter jobs').fill('');
  await deck.button(/^Waiting 901/).click();
  await deck.button('Name').click();
  await expect(deck.rows('Jobs').first()).toContainText('trainer');
  await deck.button('Name').click();
  await expect(deck.rows('Jobs').first()).toContainText('bootstrap');
  await deck.field('Select all').check();
  await deck.button('Cancel').click();
  await deck.button('Leave them').click();
  expect(queue(array)).toContain('900 PENDING');
  await deck.button('Cancel').click();
  await deck.dialog('Cancel 901 jobs on lab?').getByRole('button', { name: 'Cancel 901 jobs' }).click();
  await expect(deck.page.getByText('No job matches')).toBeVisible();
  expect(onLab('squeue --me -h')).toBe('');
});
