// Each test worker has labs of its own, so that files can run side by side.
import { readdirSync } from 'node:fs';

const WORKERS_PER_TIER = 10;
/** Below those of `freePort`. */
const FIRST_PORT = 10100;
const PORTS_PER_LAB = 20;

const firstIn = (env: NodeJS.ProcessEnv) => Number(env.LAB_BLOCK ?? 0) * WORKERS_PER_TIER;
const number = firstIn(process.env) + Number(process.env.VITEST_POOL_ID ?? process.env.TEST_PARALLEL_INDEX ?? 0);

/** Slurm takes the first ten from here, and OAR the next. */
export const firstPort = FIRST_PORT + number * PORTS_PER_LAB;

// Not the system's temporary folder, which may be too long a path for a socket.
export const labFolder = (kind: string) => `/tmp/jobdeck-${kind}-lab-${number}`;

/** A tier's global set-up: stops its labs before and after it. With KEEP_LABS set, they stay up for the next run. */
export const stoppingLabs =
  (kind: string, stop: (folder: string) => Promise<unknown>) =>
  async ({ config: { env } }) => {
    const isOwn = (name: string) => {
      const index = Number(new RegExp(`^jobdeck-${kind}-lab-(\\d+)$`).exec(name)?.[1]) - firstIn(env);
      return !process.env.KEEP_LABS && index >= 0 && index < WORKERS_PER_TIER;
    };
    const stopAll = async () => {
      const folders = readdirSync('/tmp').filter(isOwn);
      await Promise.all(folders.map((name) => stop(`/tmp/${name}`)));
    };
    await stopAll();
    return stopAll;
  };
