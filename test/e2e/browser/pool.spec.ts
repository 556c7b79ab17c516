import { writeFileSync } from 'node:fs';
import { placeNvidiaSmi } from '../../lab/gpu-tools';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test('plain machines become a pool, which is resized, paused and emptied from the window', async ({ deck, pool }) => {
  const { page } = deck;
  const row = (name: string) =>
    deck.page.getByRole('table', { name: 'Workers' }).getByRole('row', { name: new RegExp(`^${name} `) });
  placeNvidiaSmi(pool.workers[0].folder, { cards: Array(2).fill({ values: { name: 'NVIDIA RTX A6000' } }) });
  pool.workers[0].write('bash/.bashrc', `PATH=${pool.workers[0].folder}:$PATH\n`);
  pool.workers[2].write('authorized_keys', '');

  await deck.describeCluster('lab', pool.head.clientConfig(), 'box');
  await deck.select('Scheduler', 'pool');
  await deck.field('Jobs at a time').fill('0');
  await deck.button('Save').click();
  const check = async (host: string) => {
    await deck.field('Host').fill(host);
    await deck.button('Check connection').click();
  };
  await deck.button('Add a worker').click();
  await check('w3');
  await expect(deck.dialog().getByRole('alert')).toContainText('ssh-copy-id w3');
  await audit(page, 'worker refused');
  await check('w1');
  await expect(deck.dialog().getByRole('status')).toContainText('2 × NVIDIA RTX A6000');
  await expect(deck.field('Slots')).toHaveValue('2');
  await audit(page, 'worker checked');
  await deck.button('Add').click();
  await deck.button('Add a worker').click();
  await check('w2');
  await deck.field('Slots').fill('1');
  await deck.button('Add').click();
  await expect(row('w1').getByRole('checkbox')).toBeChecked();

  await deck.go('lab', 'Submit');
  await deck
    .script()
    .fill(`echo "GPU $CUDA_VISIBLE_DEVICES for {n}"; until [ -e ${pool.board}/go-{n} ]; do sleep 0.2; done`);
  await deck.addParameter('n', { from: '1', to: '9' });
  await deck.button(/^Submit 9 runs/).click();
  await expect(deck.progress()).toHaveAccessibleName(/3 running/);
  await deck.go('lab', 'Nodes');
  await expect(row('w1')).toContainText('2 of 2');
  await deck.button('More slots on w2').dblclick();
  await expect(row('w2')).toContainText('3 of 3');
  await audit(page, 'workers');

  await deck.button('Pause').click();
  await expect(page.getByText('The pool is paused')).toBeVisible();
  writeFileSync(`${pool.board}/go-1`, '');
  await expect(page.getByText('4 running on 5 slots, 4 waiting')).toBeVisible();
  await deck.button('Resume').click();
  await expect(page.getByText('5 running on 5 slots, 3 waiting')).toBeVisible();

  await deck.restart();
  await expect(deck.page.getByText('5 running on 5 slots, 3 waiting')).toBeVisible();
  await deck.button('Pause w2').click();
  await expect(row('w2')).toContainText('Paused');
  await expect(deck.field('Slots on w2')).toHaveValue('3');
  await deck.button('Resume w2').click();
  await expect(row('w2')).toContainText('Up');
  await deck.field('Slots on w1').fill('0');
  await deck.field('Slots on w1').press('Enter');
  await expect(row('w1')).toContainText('Draining');
  await deck.choose('More', 'Cancel everything');
  await deck.button('Cancel everything').click();
  await expect(row('w1')).toContainText('Takes no runs');

  await pool.workers[1].switchOff();
  await expect(row('w2')).toContainText('Lost');
  await expect(deck.page.getByRole('alert')).toContainText('cannot reach w2');
  await audit(deck.page, 'worker lost');
  await deck.button('Remove w2').click();
  await deck.button('Remove').click();
  await expect(row('w2')).toHaveCount(0);
});

test('a run of which there is no news says so, and is run elsewhere from the window', async ({ deck, cli, pool }) => {
  const { page } = deck;
  await cli.json('cluster', 'add', 'lab', ...pool.options([1, 0]));
  await deck.go('lab', 'Submit');
  await deck.script().fill('echo "on $JOBDECK_POOL_WORKER"; [ $JOBDECK_POOL_WORKER = w2 ] || sleep 999');
  await deck.button(/^Submit 1 run/).click();
  await expect(page.getByRole('log')).toContainText('on w1');
  pool.cables[0].unplug();
  await cli.json('resize', '-c', 'lab', 'w2', '1');
  await expect(page.getByRole('grid', { name: 'Runs' })).toContainText(/No news.*No news since/);
  await audit(page, 'run without news');
  await deck.go('lab', 'Nodes');
  await expect(page.getByText(/^No news of 1 run since/)).toBeVisible();
  await audit(page, 'worker without news');
  await deck.button('Run it elsewhere').click();
  await audit(page, 'run it elsewhere');
  await deck.dialog().getByRole('button', { name: 'Run it elsewhere' }).click();
  await expect(page.getByText(/^No news of/)).toHaveCount(0);
  await deck.go('lab', 'Sweeps');
  await expect(page.getByText('1 completed')).toBeVisible();
});
