import { expect, test } from '../fixtures';

test('the window has no Node, stays on the app, and checks what it is sent', async ({ deck }) => {
  const { page } = deck;
  expect(await page.evaluate(() => [typeof require, typeof process, Object.keys(window.jobdeck).sort()])).toEqual([
    'undefined',
    'undefined',
    ['call', 'pathOf', 'pickLocal', 'showInTray', 'subscribe'],
  ]);
  const replies = await page.evaluate(() =>
    Promise.all([
      window.jobdeck.call('constructor', {}),
      window.jobdeck.call('actOnJobs', { cluster: 'local', action: 'cancel', ids: ['1; true'] }),
    ]),
  );
  expect(replies).toMatchObject(Array(2).fill({ ok: false, problem: { kind: 'input' } }));

  const after = await page.evaluate(async () => {
    const opened = window.open('jobdeck://app/');
    location.href = 'jobdeck://app/elsewhere.html';
    await new Promise((resolve) => setTimeout(resolve, 500));
    return [opened, location.href];
  });
  expect(after).toEqual([null, 'jobdeck://app/']);
});

test('"jobdeck" opens the window, and not the browser', async ({ cli }) => {
  const { child, seen, done } = cli.start();
  await expect.poll(() => seen.stdout).toBe('Jobdeck is open.\n');
  child.kill();
  expect(await done).toMatchObject({ status: 0, stderr: '' });
});
