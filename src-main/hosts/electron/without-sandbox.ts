// Where Linux denies Chromium its sandbox, as Ubuntu does from 24.04, no window opens: the user's browser shows the app.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { app, dialog } from 'electron';
import type { Bridge } from '../../contract/api/bridge';
import { openBrowser } from '../../platform/open-address';
import { dataFolder } from '../../platform/storage/data-folder';

/** The archive's `start.sh` says so. An AppImage's own launcher makes the same test, and silently turns the sandbox off. */
export function isSandboxDenied(): boolean {
  if (!app.commandLine.hasSwitch('no-sandbox')) return false;
  if (app.commandLine.hasSwitch('sandbox-denied')) return true;
  const isAppImage = existsSync(join(dirname(process.execPath), 'AppRun'));
  return isAppImage && spawnSync('unshare', ['-Ur', 'true']).status !== 0;
}

/** A message box stays open meanwhile, as the way to quit. */
export async function serveToBrowser(core: Bridge): Promise<void> {
  const { serve } = await import('../browser/server');
  const { url } = await serve(core, join(__dirname, 'renderer'), 0);
  const open = (): Promise<boolean> => openBrowser(url, dataFolder()).catch(() => false);
  app.on('second-instance', () => void open());
  const notice = {
    title: 'Jobdeck',
    message: 'Jobdeck is open in your browser.',
    detail: `This system does not allow the sandbox that Jobdeck's own window needs. On Ubuntu, install Jobdeck's deb package to get the window.\n\nIf no page has opened, go to ${url}`,
    buttons: ['Open the page again', 'Quit Jobdeck'],
    cancelId: 1,
  };
  do await open();
  while ((await dialog.showMessageBox(notice)).response === 0);
  app.quit();
}
