import { onLab, slurmLab } from '../../lab/slurm';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test('a profile follows the Slurm cluster that it names', async ({ deck, lab }) => {
  slurmLab(['second']);
  try {
    await deck.describeCluster('far away', lab.sshConfig, lab.host);
    await deck.field('Slurm cluster').fill('other');
    await deck.button('Check').click();
    await expect(deck.page.getByRole('list', { name: 'Checks' })).toContainText(/Slurm [\d.]+, cluster other/);
    await audit(deck.page, 'a named Slurm cluster');
    await deck.button('Save').click();
    await deck.go('far away', 'Submit');
    await deck.field('Partition').click();
    await expect(deck.page.getByRole('option').last()).toContainText('far');
  } finally {
    slurmLab(['stop', 'other01', 'other-slurmctld']);
  }
});

test('runs that can never start are warned of in the preview, and named on their page', async ({ deck, cli, lab }) => {
  const root = onLab('mktemp -d');
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig, '--root', root);
  await deck.go('lab', 'Submit');
  await deck.script().fill('#SBATCH --qos=limited\necho {n}');
  await deck.addParameter('n', { from: '1', to: '7' });
  await expect(deck.preview()).toContainText('1:00:00 by default, and QOS limited allows');
  await deck.button('Submit 7 runs to lab').click();
  await expect(deck.page.getByText('5 runs cannot start as submitted')).toBeVisible();
  await expect(deck.page.getByText('by themselves')).toBeHidden();
  await audit(deck.page, 'runs that cannot start');
});
