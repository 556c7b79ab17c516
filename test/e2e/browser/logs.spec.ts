import { writeFileSync } from 'node:fs';
import { burn } from '../../support/workloads';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test('a failed job says what went wrong, and its 5 GB log opens at the end, pages back and is searched', async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  // The hole takes no room on the disk.
  const script = `seq -f 'needle %g' 300; truncate -s 5G stdout.log; echo; seq -f 'line %g' 60000; printf '\\033[31mlast\\033[0m\\n'; sleep 1; nonesuch`;
  writeFileSync(`${cli.home}/long.json`, JSON.stringify({ name: 'long', script, resources: { time: '10m' } }));
  await cli.run('sweep', 'wait', (await cli.json('sweep', 'submit', `${cli.home}/long.json`, '-c', 'local')).id);
  await deck.go('This computer', 'Jobs');
  await deck.button('Refresh').click();
  await deck.field('Filter jobs').fill('state:failed long');
  await deck.rows('Jobs').click();
  await expect(page.getByRole('region', { name: 'What went wrong' })).toContainText(
    /a command was not found.*nonesuch/s,
  );
  const log = page.getByRole('log');
  await expect(log.getByText('last')).toHaveCSS('color', 'rgb(190, 42, 37)');
  await expect(log).not.toContainText('line 20000');
  await audit(page, 'failed job');
  await deck.button('Earlier lines').click();
  await expect(log).toContainText('line 20000');

  await deck.button('Search the whole log').click();
  await deck.field('Text').fill('NEEDLE');
  await deck.button('Search').click();
  await expect(deck.dialog()).toContainText('The first 200 lines');
  await deck.button('needle 123').click();
  await expect(log).toHaveText(/^needle 123\s+needle 124/);
  await deck.button('Go to the end').click();
  await expect(log).toContainText('line 60000');
  await expect(await deck.tab('Details')).toContainText(/Efficiency.*peak \d/s);
  await audit(page, 'efficiency');
});

test(
  'a sweep that asked for too much is told so, and one click mends its request',
  { tag: '@cpu' },
  async ({ deck, cli }) => {
    await cli.json('resize', '-c', 'local', '4');
    const definition = {
      name: 'roomy',
      script: `${burn('{busy}')}; sleep $((11 - {busy}))`,
      parameters: { busy: [1, 2, 6] },
      resources: { time: '4h' },
    };
    writeFileSync(`${cli.home}/roomy.json`, JSON.stringify(definition));
    await cli.run('sweep', 'wait', (await cli.json('sweep', 'submit', `${cli.home}/roomy.json`, '-c', 'local')).id);
    await deck.go('This computer', 'Sweeps');
    await deck.rows('Sweeps', 'roomy').click();
    await deck.view('Efficiency');
    await expect(deck.page.getByRole('region', { name: 'CPU' })).toContainText(/Least.*run 0.*Most.*run 2/s);
    await audit(deck.page, 'efficiency of a sweep');
    await deck.button('Put that into the form').click();
    await expect(deck.field('Time limit')).toHaveValue('5:00');
  },
);

test('a log is followed when its pane shrinks, until the user scrolls up', async ({ deck, cli }) => {
  const { page } = deck;
  writeFileSync(`${cli.home}/steps.json`, JSON.stringify({ name: 'steps', script: 'seq 200; sleep 999' }));
  const { id } = await cli.json('sweep', 'submit', `${cli.home}/steps.json`, '-c', 'local');
  await deck.go('This computer', 'Sweeps');
  await deck.rows('Sweeps').click();
  await deck.rows('Runs').click();
  const log = page.getByRole('log');
  const hiddenBelow = () => log.evaluate((view) => view.scrollHeight - view.scrollTop - view.clientHeight);
  await expect(log).toContainText('200');
  await expect.poll(hiddenBelow).toBeLessThan(2);

  await log.evaluate(async (view) => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    // As when the browser rounds the position anew just as a terminal opens.
    view.scrollTop -= 1;
    view.style.maxHeight = '100px';
  });
  await expect.poll(hiddenBelow).toBeLessThan(2);
  await expect(page.getByText('following')).toBeVisible();

  await log.press('PageUp');
  await expect(deck.button('Go to the end')).toBeVisible();
  await cli.json('sweep', 'cancel', id);
});
