import type { Deck } from './deck';

/** No test can see the desktop, so this notes the titles that the page asks it to show. */
export async function noteNotifications({ page, host }: Deck) {
  if (!host.app) await page.context().grantPermissions(['notifications']);
  await page.evaluate(async (isBrowser) => {
    const shown: string[] = [];
    const construct = (_: unknown, [title]: string[]) => (shown.push(title), new EventTarget());
    // Chromium's headless shell has no notifications, and says "denied" whatever was granted.
    const { state } = await navigator.permissions.query({ name: 'notifications' });
    if (isBrowser) Object.defineProperty(Notification, 'permission', { value: state });
    Object.assign(window, { shown, Notification: new Proxy(Notification, { construct }) });
  }, !host.app);
  return (): Promise<string[]> => page.evaluate(() => window.shown);
}
