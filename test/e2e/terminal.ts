import { expect, type Page } from '@playwright/test';

/** The tab that is in front. */
export function terminalOn(page: Page) {
  const rows = page.locator('.xterm-rows:visible');
  return {
    rows,
    shows: (text: string | RegExp) => expect(rows).toContainText(text),
    async enter(line: string) {
      // The prompt.
      await expect(rows).toContainText(/\S/);
      await rows.click({ force: true });
      await page.keyboard.insertText(line);
      await page.keyboard.press('Enter');
    },
  };
}
