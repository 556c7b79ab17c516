import { writeFileSync } from 'node:fs';
import { onLab } from '../../lab/slurm';
import { OAR_COMMANDS, placeShims, SLURM_COMMANDS } from '../../lab/shims';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

const QUIET = '-o /dev/null --wrap true';

test('a job that cannot start is flagged and mended, and the table keeps its position and its choices', async ({
  deck,
  cli,
  lab,
}) => {
  const { page } = deck;
  onLab(`sbatch -H -J theirs ${QUIET}`, lab.tcshHost);
  onLab(`for n in $(seq 80); do sbatch -H -J filler-$n ${QUIET}; done; sbatch -J endless -t 30-0 ${QUIET}`);
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig, '--poll', '2');
  await deck.go('lab', 'Jobs');
  await deck.rows('Jobs', 'Cannot start: PartitionTimeLimit').click();
  await expect(page.getByRole('region', { name: 'Why it waits' })).toContainText('longer than its partition allows');
  await deck.button('Change time, partition or name').click();
  await deck.field('Time limit').fill('soon');
  await deck.button('Change').click();
  await expect(deck.dialog()).toContainText('is no time limit');
  await deck.field('Time limit').fill('5m');
  await expect(deck.dialog()).not.toContainText('is no time limit');
  await deck.select('Partition', 'high');
  await deck.field('Name').fill("it's mended");
  await audit(page, 'edit');
  await deck.button('Change').click();
  await expect(deck.rows('Jobs', "it's mended")).toContainText(/Completed.*high.*5:00/s);

  await deck.grid('Jobs').press('Escape');
  await deck.field('Filter jobs').fill('state:held');
  await deck.grid('Jobs').evaluate((grid) => (grid.scrollTop = 900));
  const row = deck.rows('Jobs', 'filler-45');
  await row.click();
  await expect(page.getByRole('region', { name: 'Why it waits' })).toBeVisible();
  const box = await row.boundingBox();
  onLab(`for n in 1 2 3; do sbatch -H ${QUIET}; done`);
  await expect(deck.grid('Jobs')).toHaveAttribute('aria-rowcount', '84');
  expect(await row.boundingBox()).toEqual(box);
  await expect(row).toHaveAttribute('aria-selected', 'true');
  await expect(deck.grid('Jobs')).toBeFocused();

  await deck.button('Columns').click();
  await deck.field('Account').check();
  await deck.field('GPUs').uncheck();
  await expect(deck.field('Exit code')).toBeVisible();
  await audit(page, 'columns');
  await deck.button('Show these').click();
  await deck.choose('My jobs', 'Everyone');
  await deck.restart();
  await expect(deck.grid('Jobs').getByRole('columnheader')).toHaveText([
    '',
    'ID',
    'Name',
    'User',
    'State',
    'Partition',
    'Account',
    'Nodes',
    'Elapsed / limit',
    'Reason',
  ]);
  await deck.field('Filter jobs').fill('theirs state:held');
  await expect(deck.rows('Jobs')).toHaveCount(1);
  await deck.choose('Everyone', 'Named users…');
  const other = onLab('id -un', lab.tcshHost);
  await deck.field('Users').fill(other);
  await deck.button('Show their jobs').click();
  await deck.field('Filter jobs').fill('state:held');
  await expect(deck.rows('Jobs', 'theirs')).toContainText(other);
  await deck.rows('Jobs', 'theirs').click();
  for (const action of ['Cancel', 'Release', 'Change time, partition or name'])
    await expect(deck.button(action)).toBeDisabled();
  await audit(deck.page, 'named users');
  onLab('scancel -n theirs', lab.tcshHost);
  await expect(deck.rows('Jobs', 'theirs')).toBeHidden();

  const mine = onLab(`sbatch --parsable -H -J before ${QUIET}`);
  await deck.button('Look up').click();
  await deck.field('Job ids').fill(mine);
  await deck.dialog().getByRole('button', { name: 'Look up' }).click();
  await deck.rows('Jobs', 'before').click();
  await deck.button('Change time, partition or name').click();
  await deck.field('Name').fill('after');
  await deck.button('Change').click();
  await expect(deck.rows('Jobs')).toContainText('after');
  onLab(`scontrol update JobId=${mine} JobName=outside`);
  await expect(deck.rows('Jobs')).toContainText('outside');
});

test('an idle window asks each scheduler at most three things a minute', async ({ deck, cli, lab, oarLab }) => {
  const sites = [
    { name: 'grid', ...oarLab, shims: placeShims(oarLab, OAR_COMMANDS) },
    { name: 'lab', ...lab, shims: placeShims(lab, SLURM_COMMANDS) },
  ];
  writeFileSync(`${cli.home}/s.json`, JSON.stringify({ name: 'idle', script: 'sleep 600', repeats: 2 }));
  for (const { name, host, sshConfig, shims } of sites) {
    await cli.json(
      'cluster',
      'add',
      name,
      '--ssh',
      host,
      '--ssh-config',
      sshConfig,
      '--root',
      shims.folder,
      ...shims.options,
    );
    const { id } = await cli.json('sweep', 'submit', `${cli.home}/s.json`, '-c', name);
    await expect.poll(async () => (await cli.json('sweep', 'status', id)).counts.running).toBe(2);
  }
  // A new start forgets the quick polls that follow a submission. The busiest view: everyone's jobs, and a log followed.
  await deck.restart();
  await deck.go('grid', 'Jobs');
  await expect(deck.page.getByText('Updated just now')).toBeVisible();
  await deck.go('lab', 'Jobs');
  await deck.choose('My jobs', 'Everyone');
  await deck.field('Filter jobs').fill('idle state:running');
  await deck.rows('Jobs', '×2').click();
  await deck.rows('Jobs').last().click();
  await expect(deck.page.getByText('following')).toBeVisible();
  const before = sites.map(({ shims }) => shims.calls().length);
  await deck.page.waitForTimeout(61_000);
  for (const [index, { name, shims }] of sites.entries()) {
    const calls = shims.calls().slice(before[index]);
    shims.remove();
    expect(calls.length, `${name}: ${calls}`).toBeGreaterThan(0);
    expect(calls.length, `${name}: ${calls}`).toBeLessThanOrEqual(3);
  }
});
