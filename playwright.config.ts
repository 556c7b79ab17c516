import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/tools.js';

export default defineConfig({
  testDir: 'test/e2e',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  // The limits only end a test that hangs. No test measures speed.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  reporter: 'list',
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1360, height: 860 },
    launchOptions: { executablePath: findChromium() ?? undefined },
  },
  projects: [
    { name: 'browser', testMatch: ['*.spec.ts'], testIgnore: ['electron/*', 'packaged/*'] },
    { name: 'electron', testMatch: ['*.spec.ts'], testIgnore: ['browser/*', 'packaged/*'] },
    { name: 'packaged', testMatch: 'packaged/*.spec.ts' },
    { name: 'screenshots', testMatch: 'screenshots.ts' },
  ],
});
