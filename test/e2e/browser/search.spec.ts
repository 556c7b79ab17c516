import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { audit } from '../audit';
import type { Deck } from '../deck';
import { expect, test } from '../fixtures';

async function exported(deck: Deck, item: string, keepAs: string) {
  const [file] = await Promise.all([
    deck.page.waitForEvent('download'),
    deck.choose('Export', new RegExp(`^${item}$`)),
  ]);
  if (process.env.SHOTS) await file.saveAs(`${process.env.SHOTS}/${keepAs}`);
  return readFileSync(await file.path(), 'latin1');
}

test('a search is set up in the form, and its winner is ranked, filtered, exported, fetched and cloned', async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  await deck.go('This computer', 'Submit');
  await deck.script().fill(`awk 'BEGIN { for (epoch = 1; epoch <= 3; epoch++)
  print "epoch=" epoch, "loss=" (log({rate}) + 5) ^ 2 + {seed} / 9 + ("{act}" == "relu") + 1 / epoch }' | tee model.txt`);
  await deck.addParameter('seed', '1, 2');
  await deck.addParameter('act', 'relu, gelu');
  await deck.addParameter('rate', { from: '0', to: '0.1' });
  await deck.select(deck.field('Kind').last(), 'Log-uniform');
  await expect(page.getByText(/must start above 0/)).toBeVisible();
  await deck.field('From').fill('1e-4');
  await deck.select('Choose runs', 'tpe');
  await expect(deck.preview()).toContainText('needs an objective');
  await deck.select('Objective', 'Minimize');
  await deck.field('Value to minimize').fill('lose');
  await deck.field('Averaged over').fill('seed');
  await deck.field('Runs in all').fill('12');
  await deck.select('Stop hopeless runs', 'median');
  await expect(deck.preview()).toContainText('4 at first');
  await audit(page, 'search form');
  await deck.button('Submit 12 runs to This computer').click();

  await expect(page.getByText(/paused at 4 of 12 runs.*no "lose". They print epoch, loss/).first()).toBeVisible();
  await audit(page, 'search paused');
  await deck.button('Correct it').click();
  await deck.field('Value to minimize').fill('loss');
  await deck.button(/^Submit \d runs? to/).click();
  await expect(deck.progress()).toHaveAccessibleName('12 completed');
  await deck.choose('More', 'Give it more runs');
  await deck.field('More runs').fill('4');
  await deck.dialog().getByRole('button', { name: 'Submit' }).click();
  await expect(deck.progress()).toHaveAccessibleName('16 completed');

  await deck.view('Results');
  await expect(page.getByRole('figure', { name: 'loss against rate' })).toContainText('Best');
  await audit(page, 'search chart');
  await deck.button('Parallel coordinates').click();
  const box = (await deck.button('Filter by act').boundingBox())!;
  await page.mouse.move(box.x + 16, box.y + 4);
  await page.mouse.down();
  await page.mouse.move(box.x + 16, box.y + box.height / 2);
  await page.mouse.up();
  await expect(page.getByText(/^\s*\d+ of 16 rows/)).toBeVisible();
  expect(new Set((await deck.rows('Results').allInnerTexts()).map((text) => /[rg]elu/.exec(text)![0])).size).toBe(1);
  await audit(page, 'parallel coordinates');
  expect(await exported(deck, 'PDF of the chart', 'parallel.pdf')).toMatch(/^%PDF[^]*FontFile2/);

  await deck.button('Leaderboard').click();
  const [{ id }] = await cli.json('sweep', 'list');
  const [{ parameters }] = await cli.json('sweep', 'best', id);
  await expect(deck.rows('Leaderboard')).toHaveCount(8);
  await expect(deck.rows('Leaderboard').first()).toContainText(parameters.rate);
  await audit(page, 'leaderboard');
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await exported(deck, 'SVG of the chart', 'best.svg')).toMatch(/fill="#fff"[^]*>Best loss so far</);
  await deck.restart();
  await deck.view('Results');
  await deck.button('Fetch its files').click();
  await deck.field('Files').fill('model.txt');
  await deck.field('Into').fill(`${cli.home}/best`);
  await deck.button('Fetch').click();
  await expect
    .poll(() =>
      readdirSync(cli.home, { recursive: true })
        .filter((name) => /^best.*model/.test(String(name)))
        .sort(),
    )
    .toEqual([1, 2].map((seed) => `best/seed=${seed},act=${parameters.act},rate=${parameters.rate}/model.txt`));
  await deck.button('Clone into the form').click();
  await expect(deck.button('Submit 2 runs to This computer')).toBeEnabled();
  await expect(deck.preview()).toContainText(`log(${parameters.rate})`);
});

test('two sweeps are compared, as speed-up beside the ideal line', async ({ deck, cli }) => {
  const { page } = deck;
  const ids = [];
  for (const [name, serial] of [
    ['old', 16],
    ['new', 0],
  ]) {
    const script = `echo seconds=$((${serial} + 64 / {nodes}))`;
    writeFileSync(`${cli.home}/sweep.json`, JSON.stringify({ name, script, parameters: { nodes: [1, 2, 4] } }));
    ids.push((await cli.json('sweep', 'submit', `${cli.home}/sweep.json`, '-c', 'local')).id);
  }
  for (const id of ids) await cli.json('sweep', 'wait', id);
  await deck.go('This computer', 'Sweeps');
  await deck.rows('Sweeps', 'old').click();
  await deck.view('Results');
  await deck.button('Compare with…').click();
  await page.getByRole('checkbox', { name: ids[1] }).check();
  await deck.button('Show').click();
  await expect(deck.field('A line for each')).toHaveText('sweep');
  await deck.select('Show as', 'Speed-up');
  await expect(
    page.getByRole('figure', { name: 'Speed-up in seconds against nodes, relative to nodes=1' }),
  ).toBeVisible();
  await audit(page, 'speed-up');
  expect(await exported(deck, 'SVG of the chart', 'speed-up.svg')).toMatch(
    new RegExp(`>${ids[1]}<[^]*>ideal<[^]*stroke-dasharray`),
  );
  expect(await exported(deck, 'PDF of the chart', 'speed-up.pdf')).toMatch(/^%PDF/);
  expect((await exported(deck, 'CSV', 'compared.csv')).split('\n')[4]).toMatch(
    new RegExp(`^0,${ids[1]},local,1,64,completed`),
  );
});
