import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { _electron, type Page } from '@playwright/test';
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

/** Milliseconds from a click, or from typing into the filter, until the table has changed and is painted. */
export function untilPainted(page: Page, action: { click: string } | { type: string }) {
  return page.evaluate(async (given) => {
    const shown = () => {
      const grid = document.querySelector('[role=grid]');
      return `${grid?.ariaRowCount} ${grid?.textContent}`;
    };
    const [before, startedAt] = [shown(), performance.now()];
    if ('type' in given) {
      const box = document.querySelector<HTMLInputElement>(
        '[aria-label="Filter jobs"], [aria-label="Search the history"]',
      )!;
      box.value = given.type;
      box.dispatchEvent(new Event('input', { bubbles: true }));
    } else {
      [...document.querySelectorAll<HTMLElement>('button, a')]
        .find((button) => (button.ariaLabel ?? button.textContent.trim()) === given.click)!
        .click();
    }
    await new Promise((resolve) => {
      const watcher = new MutationObserver(() => shown() !== before && resolve(watcher.disconnect()));
      watcher.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    });
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - startedAt;
  }, action);
}
