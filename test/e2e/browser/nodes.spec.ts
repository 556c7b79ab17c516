import { disturbSlurm } from '../../lab/admin';
import { addLargeCluster } from '../../lab/many-nodes';
import { onLab } from '../../lab/slurm';
import { audit } from '../audit';
import type { Deck } from '../deck';
import { expect, test } from '../fixtures';

const view = (deck: Deck, name: string) =>
  deck.page.getByRole('group', { name: 'View' }).getByRole('button', { name }).click();
const summary = (deck: Deck) => deck.page.getByRole('list', { name: 'Free in these nodes' });
const row = (deck: Deck, table: string, hasText: string) =>
  deck.page.getByRole('table', { name: table }).getByRole('row').filter({ hasText });

test('the map shows where there is room, who is on a node, and on what terms', async ({ deck, cli, lab }) => {
  const { page } = deck;
  const undo = disturbSlurm();
  try {
    const submit = (options: string, host?: string) =>
      onLab(`sbatch --parsable -o /dev/null -t 30 ${options} --wrap 'sleep 300'`, host);
    const own = submit('-J train -p gpu -c 8 --mem 64G --gres gpu:a100:2');
    submit('-J render -p gpu -c 4 --mem 32G --gres gpu:a100:1', lab.tcshHost);
    await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
    await expect.poll(() => onLab('squeue -h -t R -o %j | sort | xargs')).toBe('render train');

    await deck.go('lab', 'Nodes');
    await expect(summary(deck)).toContainText(/3 of 4.*54 of 84.*a100\s*1 of 4.*v100\s*2 of 2/s);
    await expect(page.getByText(/Maintenance in 2 d 23 h on 2 nodes/)).toBeVisible();
    const tile = page.getByRole('figure', { name: /a100/ }).locator('canvas');
    await tile.hover();
    await expect(page.getByRole('tooltip')).toContainText(/gpu02.*mixed.*20 free.*a100\s*1 free/s);
    await audit(page, 'nodes map');
    await tile.click();
    await expect(row(deck, 'Jobs on gpu02', 'render')).toContainText('4 CPU · 32 GiB · 1 GPU');
    await audit(page, 'nodes pane');
    await deck.button(own).click();
    await expect(page.getByRole('heading', { name: `Job ${own}` })).toBeVisible();

    await deck.go('lab', 'Nodes');
    await deck.button('Close the pane').click();
    await view(deck, 'Table');
    await expect(deck.rows('Nodes', 'cpu02')).toContainText('drained: fan | <b>2</b> is broken');
    await deck.field('GPUs').fill('2');
    await expect(deck.rows('Nodes')).toHaveText([/gpu01\s*Now/, /gpu02\s*When empty/]);
    await deck.field('Memory').fill('lots');
    await expect(deck.field('Memory')).toHaveAccessibleDescription(/500M or 64G/);
    await audit(page, 'nodes table');
    await deck.field('Memory').fill('100G');
    await deck.button('Now 0').click();
    await deck.button('Show all nodes').click();
    await deck.select('Feature', 'avx512');
    await expect(deck.rows('Nodes')).toHaveText([/cpu01/]);

    await view(deck, 'Reservations');
    await expect(row(deck, 'Reservations', 'firmware')).toContainText(/Maintenance.*8 h.*2 nodes.*root/s);
    await audit(page, 'nodes reservations');
    await view(deck, 'Your limits');
    await expect(row(deck, 'QOS', 'limited')).toContainText('5 queued jobs per user');
    await expect(row(deck, 'Accounts', 'physics')).toContainText(/default\s*\d\.\d\d/);
    await audit(page, 'nodes limits');
    await view(deck, 'Partitions');
    await expect(row(deck, 'Partitions', 'main')).toContainText(/18 of 36.*2-00:00:00\s*1:00:00/s);
    await audit(page, 'nodes partitions');
    await row(deck, 'Partitions', 'main').getByRole('button').click();
    await expect(summary(deck)).toContainText(/1 of 2.*18 of 36/s);
  } finally {
    undo();
  }
});

test('a map of 5,000 nodes works by keyboard, follows the theme, and outlasts a failure', async ({
  deck,
  cli,
  lab,
}) => {
  const { page } = deck;
  const sinfo = await addLargeCluster(cli, lab, 'large', 5000);
  try {
    await deck.go('large', 'Nodes');
    await expect(summary(deck)).toContainText('of 5,000');
    const map = page.getByRole('application', { name: /Map of the nodes/ });
    const spoken = page.locator('[aria-live]').filter({ hasText: 'CPUs:' });
    for (const key of ['End', 'ArrowLeft']) await map.press(key);
    await expect(spoken).toContainText('m0399');
    for (const key of ['Home', 'ArrowRight', 'Enter']) await map.press(key);
    await expect(page.getByRole('region', { name: 'Node a0002' })).toBeVisible();
    await map.press('Escape');
    await audit(page, 'nodes 5000');

    const picture = () =>
      map
        .locator('canvas')
        .first()
        .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    const light = await picture();
    await deck.button('Dark theme').click();
    await expect.poll(async () => (await picture()) === light).toBe(false);
    await deck.button('System theme').click();

    sinfo.answer('echo "sinfo: error: Unable to contact slurm controller" >&2; exit 1');
    await deck.button('Refresh').click();
    await expect(page.getByRole('alert')).toContainText('Unable to contact');
    await expect(page.getByText('Out of date: last seen')).toBeVisible();
    await deck.select('Partition', 'gpu');
    await expect(summary(deck)).toContainText('of 1,000');
    await audit(page, 'nodes stale');

    await deck.go('This computer', 'Nodes');
    await expect(page.getByRole('group', { name: 'View' }).getByRole('button')).toHaveText(['Workers', 'Map', 'Table']);
    await deck.button('Map').click();
    await expect(summary(deck)).toContainText('Free slots');
    await map.locator('canvas').click();
    await expect(page.getByText('No job runs here.')).toBeVisible();
    await audit(page, 'nodes here');
  } finally {
    sinfo.remove();
  }
});
