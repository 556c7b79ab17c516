import AxeBuilder from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

/** Fails if axe finds a serious fault in what the page shows now. With SHOTS set to a folder, it saves a picture too. */
export async function audit(page: Page, screen: string) {
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${screen}.png` });
  // axe takes minutes over the colours of thousands of lines.
  const isLongLog = (await page.getByRole('log').allTextContents()).join('').length > 20_000;
  const { violations } = await new AxeBuilder({ page }).exclude(isLongLog ? '[role=log]' : 'template').analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
    screen,
  ).toEqual([]);
}
