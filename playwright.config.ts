import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/tools.js';

// Keeps the folders and ports of these tests' labs apart from those of the other tiers.
process.env.LAB_BLOCK ??= process.argv.includes('--project=electron') ? '0' : '1';

export default defineConfig({
  testDir: 'test/e2e',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  // The limits only end a test that hangs. No test measures speed.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  reporter: 'list',
  use: {
    actionTimeout: 60_000,
    viewport: { width: 1360, height: 860 },
    launchOptions: { executablePath: findChromium() ?? undefined, args: ['--disable-gpu'] },
  },
  projects: [
    { name: 'browser', testMatch: ['*.spec.ts'], testIgnore: ['electron/*', 'packaged/*'] },
    { name: 'electron', testMatch: ['*.spec.ts'], testIgnore: ['browser/*', 'packaged/*'] },
    { name: 'packaged', testMatch: 'packaged/*.spec.ts' },
    { name: 'screenshots', testMatch: 'screenshots.ts' },
  ],
});
