import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { _electron } from '@playwright/test';
import { findElectron, isRoot } from '../../scripts/tools.js';
import type { Cli } from './cli';
import { ROOT } from './paths';

export async function openDisplay() {
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1600x1000x24'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return { name: `:${String((await once(xvfb.stdout, 'data'))[0]).trim()}`, close: () => xvfb.kill() };
}

/** The real Electron window on a display of its own, for benchmarks on Linux. */
export async function openWindow(cli: Cli) {
  const display = await openDisplay();
  const args = [...(isRoot ? ['--no-sandbox'] : []), ROOT];
  const app = await _electron.launch({
    executablePath: findElectron()!,
    args,
    env: { ...cli.env, DISPLAY: display.name },
  });
  const page = await app.firstWindow();
  return {
    app,
    page,
    /** By kind of process. Pages that processes share are divided among them. */
    async megabytes() {
      const sizes: Record<string, number> = { all: 0 };
      for (const { pid, type, name } of await app.evaluate(() =>
        process.mainModule.require('electron').app.getAppMetrics(),
      )) {
        const size = Math.round(
          Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]) / 1000,
        );
        sizes[name ?? type] = size;
        sizes.all += size;
      }
      return sizes;
    },
    async close() {
      // As a user would: the window goes first, and the app follows it.
      await Promise.all([app.waitForEvent('close'), page.evaluate(() => void setTimeout(() => window.close()))]);
      display.close();
    },
  };
}
