import { writeFileSync } from 'node:fs';
import { CONDA_PREFIX, hasCondaPrograms } from '../../../scripts/tools.js';
import { freePort } from '../../lab/sshd';
import { audit } from '../audit';
import { expect, test } from '../fixtures';
import { terminalOn } from '../terminal';

test('JupyterLab starts in a job, runs a cell, and opens again after a lost link', async ({ deck, cli, lab }) => {
  test.skip(!hasCondaPrograms(), 'JupyterLab is not installed');
  const { page } = deck;
  const { rows, enter, shows } = terminalOn(page);
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  await deck.go('lab', 'Interactive');
  const start = async (setup: string) => {
    await deck.button('New interactive job').click();
    await deck.button('JupyterLab').click();
    await deck.select('Partition', 'gpu');
    await deck.field('GPUs per node').fill('1');
    await deck.field('Set-up lines').fill(setup);
    if (setup) await audit(page, 'new interactive job');
    await deck.button('Start').click();
  };
  await start('');
  await expect(page.getByRole('alert')).toContainText(/JupyterLab is not installed[^]*module load/);
  await start(`export PATH=${CONDA_PREFIX}/bin:$PATH`);
  await expect(page.getByText(/^(1:00:00|59:\d\d) left/)).toBeVisible();
  await audit(page, 'interactive jobs');

  const open = async () => (await Promise.all([page.waitForEvent('popup'), deck.button('Open').click()]))[0];
  const jupyter = await open();
  await jupyter.locator('.jp-LauncherCard[data-category=Console]').first().click();
  await expect(jupyter.locator('.jp-CodeConsole-banner')).toContainText('IPython');
  await jupyter
    .locator('.jp-CodeConsole-input .cm-content')
    .fill('import os; "GPU " + os.environ["CUDA_VISIBLE_DEVICES"]');
  await jupyter.keyboard.press('Shift+Enter');
  await expect(jupyter.locator('.jp-OutputArea-output')).toContainText("'GPU 0'");
  // Even with the token, which it has no way to learn.
  const reach = (url: string) =>
    new Promise((resolve) =>
      Object.assign(new WebSocket(url), { onopen: () => resolve('open'), onerror: () => resolve('refused') }),
    );
  expect(await jupyter.evaluate(reach, `${page.url().replace('http', 'ws')}socket`)).toBe('refused');
  expect(await jupyter.evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);
  await jupyter.close();

  await deck.button('Open a terminal').click();
  await enter('kill -9 $PPID');
  await expect(page.getByRole('alert').filter({ hasText: 'and this shell with it' })).toBeVisible();
  await deck.button('Open it again').click();
  await expect(rows).not.toContainText('kill');
  await enter('echo $((6 * 7))');
  await shows('42');
  const again = await open();
  await again.waitForURL(/\/lab/, { waitUntil: 'commit' });
  expect(await (await again.request.get(new URL('/api/kernels', again.url()).href)).json()).toHaveLength(1);
  await deck.button('Stop').click();
  await deck.button('Stop the job').click();
  await expect(page.getByText('Cancelled')).toBeVisible();
  await expect(page.getByText('Forwarded ports')).toHaveCount(0);
});

test("a run's terminal, page and SSH entry are a click away, and so is debugging it", async ({ deck, cli, lab }) => {
  const { page } = deck;
  const { enter, shows } = terminalOn(page);
  const port = await freePort();
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  const script = `echo "rate {rate}" | tee index.html; printenv JOBDECK_TERMINAL && exit
echo "TensorBoard at http://localhost:${port}/" >&2; python3 -m http.server -b 127.0.0.1 ${port}`;
  const definition = {
    name: 'train',
    script,
    parameters: { rate: ['0.1'] },
    resources: { partition: 'gpu', gpus: 1, time: '2m' },
  };
  writeFileSync(`${cli.home}/sweep.json`, JSON.stringify(definition));
  await cli.json('sweep', 'submit', `${cli.home}/sweep.json`, '-c', 'lab');
  await deck.go('lab', 'Sweeps');
  await page.getByText('train', { exact: true }).click();

  const [served] = await Promise.all([page.waitForEvent('popup'), deck.button('Open in browser').click()]);
  await expect(served.locator('body')).toHaveText('rate 0.1');
  await deck.choose('Connect', 'Terminal in the job');
  await enter('echo "[$SLURMD_NODENAME $CUDA_VISIBLE_DEVICES $JOBDECK_PARAM_rate]"');
  await shows(/\[gpu0\d \d 0\.1\]/);
  await audit(page, 'terminal in a job');
  await deck.choose('Connect', /VS Code/);
  await expect(deck.dialog()).toContainText(/May it add this line[^]*Include /);
  await audit(page, 'ssh entry');
  await deck.button('Close').click();

  await deck.button('Debug this run').click();
  await shows('script.sh"');
  await page.keyboard.press('Enter');
  await shows(/rate 0\.1\s*SLURM_JOB_ID=/);
  await expect(page.getByRole('group', { name: /^127\.0\.0\.1:/ })).toContainText(`to port ${port} of job`);
  await audit(page, 'debugging');
});

test('an interactive shell opens by itself, and warns before its time ends', async ({ deck }) => {
  const { page } = deck;
  const { enter, shows } = terminalOn(page);
  await deck.go('This computer', 'Interactive');
  await deck.button('New interactive job').click();
  await deck.field('Time limit').fill('soon');
  await deck.button('Start').click();
  await expect(deck.field('Time limit')).toHaveAttribute('aria-invalid', 'true');
  await deck.field('Time limit').fill('1:00:00');
  await deck.field('Set-up lines').fill('export STAGE=ready');
  await deck.button('Start').click();
  await enter('echo "[$STAGE]"');
  await shows('[ready]');
  await expect(page.getByText(/ left$/)).toBeVisible();
  await deck.go('This computer', 'Jobs');
  await page.clock.setFixedTime(Date.now() + 51 * 60_000);
  await expect(page.getByText('shell reaches its time limit in 9 min')).toBeVisible();
});
