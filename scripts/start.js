// npm start: sets up what is missing, then runs "jobdeck" with any further arguments.
import { ensureBuilt } from './setup.js';

ensureBuilt();
await import(new URL('../dist/cli.cjs', import.meta.url).href);
