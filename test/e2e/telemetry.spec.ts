import { appendFileSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { gpuLog, SPIKE } from '../support/gpu-log';
import { audit } from './audit';
import { expect, test } from './fixtures';

test('a GPU log is charted with its finding, keeps a one-sample spike, and zooms down to it', async ({ deck, cli }) => {
  const { page } = deck;
  const inBrowser = !deck.host.app;
  writeFileSync(`${cli.home}/run.csv.gz`, gzipSync(gpuLog()));
  await deck.button('Telemetry').click();
  if (inBrowser) await audit(page, 'telemetry, empty');
  await deck.pickLocal('Open files', cli.home, ['run.csv.gz']);
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText('1 of 2 GPUs worked');
  await expect(page.getByText(/66,000 samples.*GPU energy: 2\d\d Wh/s)).toBeVisible();
  await expect.poll(async () => (await deck.chart('GPU power')).curvePixels).toBeGreaterThan(1000);
  const power = page.getByRole('figure', { name: 'GPU power' });
  const plot = power.locator('.plot');
  await plot.hover();
  await expect(page.getByRole('figure', { name: 'GPU temperature' })).toContainText(/GPU 1\s*31 °C/);
  if (inBrowser) await audit(page, 'telemetry');

  await deck.button('GPU 1').click({ modifiers: ['Shift'] });
  await expect(power).toContainText(`min 40 W · mean 40 W · p95 40 W · max ${SPIKE.watts} W`);
  const box = (await plot.boundingBox())!;
  const drag = async (from: number, to: number) => {
    await page.mouse.move(box.x + box.width * from, box.y + 30);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width * to, box.y + 30);
    await page.mouse.up();
  };
  await drag(0.1, 0.2);
  await expect(power).toContainText('max 40 W');
  await deck.button('Whole time').click();
  // Each drag keeps the tenth around the spike, until 3.6 s are left.
  for (let [from, width] = [0, 3599.9]; width > 4; width /= 10) {
    const share = (SPIKE.seconds - from) / width;
    await drag(share - 0.05, share + 0.05);
    from += (share - 0.05) * width;
    await expect(power).toContainText(`max ${SPIKE.watts} W`);
  }
  await expect(power).toContainText(/mean (49|50)/);
  await page.mouse.move(0, 0);
  await page.getByRole('group', { name: 'Charts' }).press('ArrowLeft');
  await expect(power.getByRole('listitem').first()).toContainText(/\d W/);
  if (!inBrowser) return;

  await deck.button('Clock').click();
  await audit(page, 'telemetry, zoomed');
  const saved = async (item: string) => {
    const [download] = await Promise.all([page.waitForEvent('download'), deck.choose('Export', item)]);
    return readFileSync(await download.path());
  };
  const rows = (await saved('Samples in view as CSV')).toString().trim().split('\n');
  expect(rows.length).toBeGreaterThan(33);
  expect(rows.length).toBeLessThan(41);
  expect(rows).toContain(`run.csv.gz,gpu,,,,1,1750001234.5,${SPIKE.seconds},0,${4 * 2 ** 20},${SPIKE.watts},31`);
  await deck.button('Whole time').click();
  await deck.button('Show all').click();
  const vectors = await saved('Charts as PDF');
  if (process.env.SHOTS) writeFileSync(`${process.env.SHOTS}/exported.pdf`, vectors);
  expect(vectors.toString()).toMatch(/^%PDF[^]*FontFile2/);
  const picture = await saved('Charts as PNG');
  if (process.env.SHOTS) writeFileSync(`${process.env.SHOTS}/exported.png`, picture);
  expect(picture.subarray(1, 4).toString()).toBe('PNG');
  expect(picture.length).toBeGreaterThan(40_000);
  await deck.button('Figures').click();
  await expect(page.getByRole('row', { name: /GPU power GPU 1/ })).toContainText('36.7 Wh');
});

test('a dropped file without a header has its columns named, and a file of another kind is named so', async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  const path = `${cli.home}/bare.csv`;
  writeFileSync(
    path,
    [10, 90, 50].map((busy, step) => `2026/04/25 16:06:0${step}.780, ${busy} %, 2048 MiB, 11.64 W\n`).join(''),
  );
  await deck.button('Telemetry').click();
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 700,
      y: 400,
      data: { items: [], files: [path], dragOperationsMask: 1 },
    });
  await expect(deck.field('Column 4')).toHaveText('Power, W');
  await deck.select('Column 2', 'utilization.memory');
  if (!deck.host.app) await audit(page, 'naming columns');
  await deck.button('Chart it').click();
  await expect(page.getByRole('figure', { name: 'GPU memory busy' })).toContainText('min 10 % · mean 50 %');

  await deck.restart();
  await deck.button(/^bare\.csv/).click();
  await expect(deck.page.getByRole('figure', { name: 'GPU memory busy' })).toBeVisible();
  const growing = `${cli.home}/growing.csv`;
  writeFileSync(growing, 'timestamp,power.draw\n');
  for (const watts of [40, 99]) {
    appendFileSync(growing, `17500000${watts},${watts}\n`);
    await deck.field('Path').fill(growing);
    await deck.field('Path').press('Enter');
    await expect(deck.page.getByRole('figure', { name: 'GPU power' })).toContainText(`max ${watts} W`);
  }
  mkdirSync(`${cli.home}/second`);
  copyFileSync(growing, `${cli.home}/second/growing.csv`);
  await deck.pickLocal('Overlay', `${cli.home}/second`, ['growing.csv']);
  await expect(deck.button('second/growing.csv')).toBeVisible();
  writeFileSync(`${cli.home}/other.csv`, 'name,price\napple,3\n');
  await deck.field('Path').fill(`${cli.home}/other.csv`);
  await deck.field('Path').press('Enter');
  await expect(deck.page.getByRole('alert')).toContainText('other.csv');
});
