import { join } from 'node:path';
import type { Command } from 'commander';
import { createApp } from '../../app';
import { dataFolder } from '../../platform/storage/data-folder';
import { openBrowser } from '../../platform/open-address';
import { portNumber } from './arguments';
import { hasDisplay, launchWindow } from './launch-window';
import { note, print, printJson } from './output';
import { interrupted } from './session';

async function serveUntilStopped(program: Command, port: number, opensBrowser: boolean): Promise<void> {
  const home = dataFolder();
  const { serve } = await import('../browser/server');
  const app = await createApp({ home, resident: true });
  try {
    const host = await serve(app, join(__dirname, 'renderer'), port);
    const stopped = interrupted();
    if (program.opts<{ json?: boolean }>().json) printJson({ url: host.url });
    else print(host.url);
    if (opensBrowser) await openBrowser(host.url, home);
    await stopped;
    host.close();
  } finally {
    await app.close();
  }
}

export function addAppCommands(program: Command): void {
  program
    .command('open')
    .description('open the app: a window, or the browser where none can open (the default)')
    .action(async () => {
      const obstacle = await launchWindow(join(__dirname, '..'));
      if (obstacle === null) return;
      note(`${obstacle}, so Jobdeck is served to your browser instead. Ctrl-C stops it.`);
      await serveUntilStopped(program, 0, hasDisplay());
    });
  program
    .command('serve')
    .description('serve the app on loopback, and print its address')
    .option('--port <number>', 'a free one by default', portNumber)
    .action((options: { port?: number }) => serveUntilStopped(program, options.port ?? 0, false));
}
