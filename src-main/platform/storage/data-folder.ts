import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where Jobdeck keeps its files: `$JOBDECK_HOME`, or the platform's usual folder. */
export function dataFolder(): string {
  const chosen = process.env.JOBDECK_HOME;
  return chosen ? resolve(chosen) : envPaths('jobdeck', { suffix: '' }).data;
}
