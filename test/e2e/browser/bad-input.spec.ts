import { readFileSync, writeFileSync } from 'node:fs';
import { freePort, PASSWORD } from '../../lab/sshd';
import { expect, test } from '../fixtures';

test('a new host key is shown, a wrong password is named, and a dead link leaves the jobs in view', async ({
  deck,
  sshd,
}) => {
  sshd.write('known_hosts', '');
  await sshd.start(['PubkeyAuthentication no', 'PasswordAuthentication yes']);
  await deck.describeCluster('box', sshd.clientConfig(), 'box');
  await deck.select('Scheduler', 'pool');
  await deck.button('Check').click();
  await expect(deck.dialog('Is this really box?')).toContainText(sshd.fingerprint());
  await deck.button('Trust and connect').click();
  await deck.field('Password:').fill('wrong');
  await deck.page.keyboard.press('Enter');
  await expect(deck.dialog(/Sign in as bash/)).toContainText('not accepted');
  await deck.field('Password:').fill(PASSWORD);
  await deck.button('Continue').click();
  await expect.poll(() => deck.checks()).toEqual(Array(5).fill('passed'));
  await deck.button('Save').click();

  await deck.go('box', 'Jobs');
  await deck.button('Submit a job or a sweep').click();
  await deck.script().fill('echo Hello from box; sleep 2');
  await deck.button('Submit 1 run to box').click();
  await expect(deck.page.getByRole('log')).toContainText('Hello from');
  await expect(deck.progress()).toHaveAccessibleName('1 completed');
  await expect(await deck.tab('Usage')).toContainText('samples on');
  await deck.go('box', 'Jobs');
  await expect(deck.rows('Jobs')).toContainText(['Completed']);
  expect(sshd.count(/Accepted/)).toBe(1);

  sshd.signalConnections('SIGKILL');
  await expect(deck.page.getByText(/Out of date: last seen/)).toBeVisible();
  await expect(deck.rows('Jobs')).toContainText(['Completed']);
  await deck.rows('Jobs').click();
  await expect(deck.page.getByRole('tabpanel')).toContainText(/CPU.*Out of date: last seen/s);
  await deck.button('Sign in again').click();
  await deck.field('Password:').fill(PASSWORD);
  await deck.button('Continue').click();
  await expect(deck.page.getByText(/^Updated/)).toBeVisible();
});

test('a wrong host is named, the form outlasts a restart, and a profile can be edited and removed', async ({
  deck,
  cli,
}) => {
  const host = `ada@127.0.0.1:${await freePort()}`;
  await deck.button('Add a cluster').click();
  await deck.button('Save').click();
  await expect(deck.field('Host')).toHaveAccessibleDescription('This is required.');
  await deck.field('Host').fill(host);
  await deck.button('Check').click();
  await expect(deck.page.getByRole('alert')).toContainText('refused the connection');
  await deck.field('Name').fill('typo');

  await deck.restart();
  await deck.button('Add a cluster').click();
  await expect(deck.field('Host')).toHaveValue(host);
  await expect(deck.field('Name')).toHaveValue('typo');
  await deck.button('Save').click();
  await expect(deck.page.getByText('The jobs cannot be listed')).toBeVisible();

  await deck.button('Cluster settings').click();
  await deck.field('Name').fill('renamed');
  await deck.button('Save').click();
  await expect(deck.button('renamed')).toBeVisible();
  await deck.button('Cluster settings').click();
  await deck.button('Remove…').click();
  await deck.dialog('Remove renamed?').getByRole('button', { name: 'Remove' }).click();
  await deck.button('Add a cluster').click();
  await expect(deck.field('Host')).toHaveValue('');
  expect(await cli.json('cluster', 'list')).toHaveLength(1);
});

test('faults in the form show at their fields, and a refusal keeps what was typed', async ({ deck, cli, lab }) => {
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig, '--root', '/tmp');
  await deck.go('lab', 'Submit');
  await deck.script().fill('echo {seed}');
  await deck.button('Define {seed}').click();
  await expect(deck.page.getByRole('group', { name: 'Parameter 1' })).toContainText('This has no values.');
  await deck.page.keyboard.type('1, 2');
  await deck.field('Time limit').fill('soon');
  await expect(deck.field('Time limit')).toHaveAccessibleDescription(/must be a time such as/);
  await expect(deck.button(/^Submit .*to lab/)).toBeDisabled();

  await deck.field('Time limit').fill('3d');
  await expect(deck.preview()).toContainText('accepts them and never starts them');
  await deck.field('Time limit').fill('');
  await deck.field('Memory per node').fill('9T');
  await deck.button('Submit 2 runs to lab').click();
  await expect(deck.preview().getByRole('alert')).toContainText(
    /lab refused the submission: .*(Memory specification|node configuration)/,
  );

  await deck.restart();
  await expect(deck.field('Memory per node')).toHaveValue('9T');
  await expect(deck.field('Values')).toHaveValue('1, 2');
  await deck.button('Start over').click();
  await deck.button('Clear it').click();
  await expect(deck.field('Memory per node')).toHaveValue('');
});

test('a damaged profiles file is named, left as it is, and can be moved aside', async ({ deck, cli }) => {
  await deck.close();
  writeFileSync(`${cli.home}/profiles.json`, '{"version": 1, "profi');
  await deck.open();
  await expect(deck.page.getByRole('alert')).toContainText('profiles.json is damaged');
  await deck.go('This computer', 'Jobs');
  await expect(deck.page.getByText('No jobs')).toBeVisible();
  expect(readFileSync(`${cli.home}/profiles.json`, 'utf8')).toBe('{"version": 1, "profi');
  await deck.button('Move it aside').click();
  await expect(deck.page.getByRole('alert')).toBeHidden();
});
