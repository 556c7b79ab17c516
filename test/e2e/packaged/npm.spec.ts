import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { gpuLog } from '../../support/gpu-log';
import { ROOT } from '../../support/paths';

const npm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();

const INSTALLS = {
  'npm install -g of the tarball'(folder: string) {
    const tarball = npm(ROOT, 'pack', '--ignore-scripts', '--silent', '--pack-destination', folder);
    npm(folder, 'install', '--global', '--prefix', folder, `./${tarball}`);
    return join(folder, 'bin/jobdeck');
  },
  /** It installs the last commit. */
  'npm install of a git URL'(folder: string) {
    npm(folder, 'install', `git+${pathToFileURL(ROOT.replace(/\/$/, ''))}`);
    return join(folder, 'node_modules/.bin/jobdeck');
  },
};

for (const [name, install] of Object.entries(INSTALLS)) {
  test(`${name} gives a working jobdeck, with the app in the browser`, async ({ page }) => {
    test.setTimeout(900_000);
    const folder = mkdtempSync(join(tmpdir(), 'jobdeck-npm-'));
    const program = install(folder);
    const options = {
      cwd: folder,
      env: { ...process.env, JOBDECK_HOME: join(folder, 'data'), DISPLAY: '', WAYLAND_DISPLAY: '' },
    };
    writeFileSync(join(folder, 'gpu.csv'), gpuLog());
    const { streams } = JSON.parse(execFileSync(program, ['telemetry', 'gpu.csv', '--json'], options).toString());
    expect(streams).toHaveLength(2);

    const server = spawn(program, [], options);
    try {
      await page.goto(String((await once(server.stdout, 'data'))[0]).trim());
      await expect(page.getByRole('heading', { name: 'Welcome to Jobdeck' })).toBeVisible();
    } finally {
      await page.goto('about:blank');
      server.kill();
      await once(server, 'exit');
      rmSync(folder, { recursive: true });
    }
  });
}
