import AxeBuilder from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

const SIZES = [
  { width: 1024, height: 700 },
  { width: 1920, height: 1080 },
];

async function inEachTheme(page: Page, look: (theme: 'dark' | 'light') => Promise<unknown>) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    await look(colorScheme);
  }
}

async function savePictures(page: Page, path: string) {
  const before = page.viewportSize()!;
  for (const size of SIZES) {
    await page.setViewportSize(size);
    await inEachTheme(page, async (theme) => {
      await page.waitForTimeout(300);
      await page.screenshot({ path: `${path}-${size.width}-${theme}.png` });
    });
  }
  await page.setViewportSize(before);
}

/**
 * Fails if axe finds a serious fault in what the page shows now, in either of the system's themes.
 * With SHOTS set to a folder, it saves pictures too, of a small window and a large one.
 */
export async function audit(page: Page, screen: string) {
  if (process.env.SHOTS) await savePictures(page, `${process.env.SHOTS}/${screen}`);
  // axe takes minutes over the colours of thousands of lines.
  const isLongLog = (await page.getByRole('log').allTextContents()).join('').length > 20_000;
  await inEachTheme(page, async (theme) => {
    // The page has no frames, so axe needs no second page to put their results together in.
    const axe = new AxeBuilder({ page }).setLegacyMode().exclude(isLongLog ? '[role=log]' : 'template');
    const { violations } = await (theme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const faults = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
    expect.soft(faults, `${screen}, ${theme}`).toEqual([]);
  });
}

/** Tabs once round the page, or its open dialog, and lists the controls that never had the focus. */
export async function missedByTab(page: Page) {
  const missed = await page.evaluateHandle(() => {
    const scope = document.querySelector('[role=dialog]') ?? document;
    const all = scope.querySelectorAll('button, input, textarea, summary, [role=grid], [role=textbox]');
    // Tabs and the checkboxes of rows are reached with the arrow keys.
    const controls = new Set(
      [...all].filter((each) => each.checkVisibility() && !each.matches(':disabled, [role=tab], [role=grid] *')),
    );
    const count = controls.size;
    document.addEventListener('focusin', ({ target }) => controls.delete(target as Element));
    return { controls, count };
  });
  const count = await missed.evaluate(({ count }) => count);
  for (let press = 0; press < count + 12; press++) await page.keyboard.press('Tab');
  return missed.evaluate(({ controls }) =>
    [...controls].filter((each) => each.isConnected).map((each) => each.outerHTML),
  );
}
