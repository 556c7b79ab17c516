import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from './fixtures';

test('files are browsed, edited, uploaded and downloaded', async ({ deck, cli, sshd }) => {
  await sshd.start(['MaxSessions 1']);
  const [remote, local] = [sshd.path('bash'), `${cli.home}/local`];
  sshd.write("bash/my project/-it's.sh", 'echo one\r\n');
  truncateSync(sshd.write('bash/my project/huge.bin', ''), 20 * 2 ** 30);
  execFileSync(
    'sh',
    ['-c', 'mkdir big && (cd big && seq 50000 | xargs touch) && chown -R --reference . "my project"'],
    { cwd: remote },
  );
  mkdirSync(local);
  writeFileSync(`${local}/data.csv`, 'new');
  await cli.json('cluster', 'add', 'box', '--ssh', 'box', '--ssh-config', sshd.clientConfig(), '--scheduler', 'pool');
  await deck.go('box', 'Files');

  await expect(deck.rows('Files', 'big')).toBeVisible();
  sshd.signalConnections('SIGSTOP');
  await deck.rows('Files', 'big').click();
  await deck.field('Path').fill('~/half typ');
  sshd.signalConnections('SIGCONT');
  await expect(deck.grid('Files')).toHaveAttribute('aria-rowcount', '50001');
  await expect(deck.field('Path')).toHaveValue('~/half typ');
  await deck.field('Filter names').fill('49999');
  await expect(deck.rows('Files')).toHaveCount(1);
  await deck.button('Up one folder').click();
  await expect(deck.field('Path')).toHaveValue(remote);
  await deck.rows('Files', 'my project').click();

  const script = `${remote}/my project/-it's.sh`;
  await deck.rows('Files', "-it's.sh").click();
  await deck.field('Text of the file').press('/');
  await expect(deck.field('Text of the file')).toBeFocused();
  await deck.field('Text of the file').fill('echo two\n');
  await deck.go('box', 'Jobs');
  await deck.go('box', 'Files');
  await deck.button('Show them').click();
  await expect(deck.field('Text of the file')).toContainText('echo two');
  await deck.rows('Files', "-it's.sh").click();
  writeFileSync(script, 'echo theirs\r\n');
  await deck.button('Save').click();
  await deck.button('Overwrite it').click();
  await expect.poll(() => readFileSync(script, 'utf8')).toBe('echo two\r\n');

  const transfers = deck.page.getByRole('list', { name: 'Transfers' });
  await deck.pickLocal('Download', local);
  await expect(transfers).toContainText('Downloaded 1 file');
  await deck.pickLocal('Upload files', local, ['data.csv', "-it's.sh"]);
  await expect(deck.dialog('Replace 1 file?')).toContainText("-it's.sh");
  await deck.button('Skip them').click();
  await expect(deck.rows('Files', 'data.csv')).toBeVisible();
  await deck.pickLocal('Upload a folder', local);
  await expect(deck.rows('Files', /^\s*local/)).toBeVisible();

  const project = `${remote}/my project`;
  const text = deck.field('Text of the file');
  await deck.field('Path').fill('~/my project/data.csv');
  await deck.field('Path').press('Enter');
  await expect(text).toHaveText('new');
  await expect(deck.field('Path')).toHaveValue(project);
  writeFileSync(`${project}/data.csv`, 'newer');
  await deck.button('Refresh').click();
  await expect(text).toHaveText('newer');
  await text.fill('mine');
  writeFileSync(`${project}/data.csv`, 'theirs');
  await deck.button('Refresh').click();
  await expect(deck.button('Overwrite it')).toBeVisible();
  await deck.grid('Files').press('F2');
  await deck.field('New name').fill("-it's.sh");
  await deck.button('Rename').click();
  await expect(deck.field('Replace 1 file')).not.toBeChecked();
  await expect(deck.button('Rename')).toBeDisabled();
  await deck.field('New name').fill('kept.csv');
  await deck.button('Rename').click();
  await expect(deck.page.getByRole('region', { name: 'File kept.csv' })).toContainText('mine');
  await deck.button('Overwrite it').click();
  await expect.poll(() => readFileSync(`${project}/kept.csv`, 'utf8')).toBe('mine');
  await deck.button('New file').click();
  await deck.field('Name of the file').fill('empty');
  await deck.button('Create').click();
  await expect(deck.page.getByRole('region', { name: 'File empty' })).toContainText('Saved');
  await deck.field('Select kept.csv').click();
  await deck.button('Move…').click();
  await deck.field('Folder to move to').fill('local');
  await expect(deck.dialog('Move 2 items')).toContainText('2 files (4 B)');
  await deck.button('Move').click();
  await expect(deck.dialog()).toBeHidden();
  await deck.field('Select local').click();
  await deck.grid('Files').press('Delete');
  await expect(deck.dialog('Delete 1 item?')).toContainText('4 files (17 B) and 1 folder');
  await deck.button('Delete for good').click();
  await expect(deck.rows('Files')).toHaveCount(2);

  await deck.rows('Files', 'huge.bin').click();
  await expect(deck.page.getByText('This is not a text file')).toBeVisible();
  await deck.pickLocal('Download', local);
  await expect(transfers).toContainText(/\d [KM]iB of 20 GiB/);
  await transfers.getByRole('button', { name: 'Cancel' }).click();
  await expect(transfers).toContainText('Cancelled');
  expect(readdirSync(local).sort()).toEqual(["-it's.sh", 'data.csv']);
});

test('a work folder and a script are chosen on the cluster, behind a jump host and a code', async ({ deck, sshd }) => {
  await sshd.start(
    [
      'KbdInteractiveAuthentication yes',
      `Banner ${sshd.write('banner', 'Welcome to <b>the site</b>\n')}`,
      'AuthenticationMethods publickey,keyboard-interactive',
    ],
    sshd.codeRules(),
  );
  sshd.write('bash/jobs/train.sh', '#!/bin/sh\necho "training in $(basename "$PWD")"\n');
  await deck.describeCluster('box', sshd.clientConfig(), 'box');
  await deck.field('Jump host').fill('zsh@box');
  await deck.select('Scheduler', 'pool');
  await deck.button('Browse for a folder').click();
  for (const user of ['zsh', 'bash']) {
    const prompt = deck.dialog(`Sign in as ${user}@127.0.0.1`);
    await expect(prompt).toContainText('Welcome to <b>the site</b>');
    await prompt.getByLabel(/One-time password/).fill(sshd.code());
    await deck.button('Continue').click();
  }
  await deck.button('New folder').click();
  await deck.field('Name of the folder').fill('sweeps');
  await deck.button('Create').click();
  await expect(deck.field('Path')).toHaveValue(sshd.path('bash/sweeps'));
  await deck.button('Choose this folder').click();
  await expect(deck.field('Work folder')).toHaveValue(sshd.path('bash/sweeps'));
  await deck.button('Save').click();

  await deck.go('box', 'Submit');
  await deck.choose('Open', /on box/);
  await deck.rows('Files', 'jobs').click();
  await deck.rows('Files', 'train.sh').click();
  await deck.button('Choose').click();
  await expect(deck.preview()).toContainText('training in');
  await deck.button('Submit 1 run to box').click();
  await expect(deck.page.getByRole('log')).toHaveText('training in jobs');
  await deck.button("Browse the sweep's folder").click();
  await expect(deck.rows('Files', 'sweep.json')).toBeVisible();

  await deck.go('box', 'Activity');
  await deck.field('Filter commands').fill('Submitting');
  await deck.rows('Commands', 'Done').click();
  await expect(await deck.tab('Output')).toContainText('0/receipt:0');
  expect(sshd.count(/Accepted keyboard-interactive/)).toBe(2);
});
