// Frame times on a map of 5,000 nodes, beside a map of 50. A script in front of the lab's sinfo stands in for both.
import { chromium, type Page } from '@playwright/test';
import { findChromium } from '../../scripts/tools.js';
import { addLargeCluster } from '../lab/many-nodes';
import startLab, { LAB } from '../lab/slurm';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { timed } from '../support/timing';

const FRAMES = 160;

/** Acts once a frame. Gives the milliseconds from each frame to the next, and those of script that each act took. */
function frames(page: Page, action: 'scroll' | 'hover' | 'arrows' | 'filter' | 'fit') {
  return page.evaluate(
    async ([name, count]) => {
      const map = () => document.querySelector<HTMLElement>('[role=application]')!;
      const type = (selector: string, value: string) =>
        Object.assign(document.querySelector(selector)!, { value }).dispatchEvent(
          new Event('input', { bubbles: true }),
        );
      const act = {
        scroll: (step: number) => (map().scrollTop = Math.abs((step % 40) - 20) * 20),
        hover: (step: number) => {
          const canvas = map().querySelector('canvas')!;
          const { x, y, width } = canvas.getBoundingClientRect();
          const at = { clientX: x + ((step * 17) % width), clientY: y + 5, bubbles: true };
          canvas.dispatchEvent(new PointerEvent('pointermove', at));
        },
        arrows: (step: number) =>
          map().dispatchEvent(
            new KeyboardEvent('keydown', { key: step % 80 < 40 ? 'ArrowDown' : 'ArrowUp', bubbles: true }),
          ),
        // Both keep most nodes, which is the most to draw, and end with an empty field.
        filter: (step: number) => type('input[type=search]', step % 2 ? '' : 'main'),
        fit: (step: number) => type('[aria-label="Fits this request"] input', step % 2 ? '' : '32'),
      }[name];
      const times = { gaps: [] as number[], scripts: [] as number[] };
      await new Promise(requestAnimationFrame);
      for (let step = 0; step < count; step++) {
        const startedAt = performance.now();
        act(step);
        // The page is brought up to date in a microtask.
        await Promise.resolve();
        times.scripts.push(performance.now() - startedAt);
        await new Promise(requestAnimationFrame);
        times.gaps.push(performance.now() - startedAt);
      }
      return times;
    },
    [action, FRAMES] as const,
  );
}

const quantile = (values: number[], part: number) =>
  Number(values.sort((a, b) => a - b)[Math.floor(part * values.length)].toFixed(1));

async function measure(count: number) {
  const cli = new Cli(newFolder());
  const sinfo = await addLargeCluster(cli, LAB, 'large', count);
  const server = await cli.serve('serve');
  const browser = await chromium.launch({ executablePath: findChromium() ?? undefined });
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    await page.goto(server.url);
    await page.getByRole('button', { name: 'large', exact: true }).click();
    await page.getByText(/^Updated/).waitFor();
    const opening = await timed(async () => {
      await page.getByRole('navigation').getByRole('button', { name: 'Nodes', exact: true }).click();
      await page.getByRole('application').locator('canvas').first().waitFor();
    });
    console.log(`${count} nodes: ${Math.round(opening)} ms from the click to the map`);
    const rows = [];
    for (const action of ['scroll', 'hover', 'arrows', 'filter', 'fit'] as const) {
      const { gaps, scripts } = await frames(page, action);
      rows.push({
        nodes: count,
        action,
        'script, ms': quantile(scripts, 0.5),
        'frame, ms': quantile(gaps, 0.5),
        '95th percentile': quantile(gaps, 0.95),
      });
    }
    return rows;
  } finally {
    await browser.close();
    await server.stop();
    sinfo.remove();
    await removeFolder(cli.home);
  }
}

export default async function run() {
  const stopLab = startLab();
  try {
    console.table([...(await measure(50)), ...(await measure(5000))]);
  } finally {
    stopLab();
  }
}
