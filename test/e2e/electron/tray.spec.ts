import { writeFileSync } from 'node:fs';
import { expect, test } from '../fixtures';

test('the tray sums up each cluster', async ({ deck, cli }) => {
  // No test can see the desktop, so it notes what the real tray is given.
  await deck.host.app!.evaluate(() => {
    const { prototype } = process.mainModule.require('electron').Tray;
    const { setContextMenu } = prototype;
    prototype.setContextMenu = function (menu) {
      globalThis.trayLabels = menu.items.map(({ label }) => label);
      setContextMenu.call(this, menu);
    };
  });
  writeFileSync(`${cli.home}/s.json`, JSON.stringify({ name: 'fails', script: 'false', repeats: 2 }));
  await cli.json('sweep', 'submit', `${cli.home}/s.json`, '-c', 'local');
  await expect.poll(() => deck.host.app!.evaluate(() => globalThis.trayLabels)).toContain('This computer: 2 failed');
});
