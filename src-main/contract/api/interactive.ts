import { z } from 'zod';
import { cluster, jobId, run, subject, sweep, takes } from './call';
import { placeSchema, SIGNS_IN_AGAIN, terminalSizeSchema } from '../interactive';
import type { DebugJob, Forward, InteractiveJob, SavedSshEntry, ServedPage, Terminal } from '../interactive';

const id = z.string();
const port = z.int('must be a whole number').min(1, 'must be 1 or more').max(65535, 'can be at most 65535');
const consent = { [SIGNS_IN_AGAIN]: z.boolean().default(false) };

export const INTERACTIVE_CALLS = {
  listTerminals: takes({}).gives<Terminal[]>(),
  /** Its shell starts with the first `resizeTerminal`. With `replaces`, it takes the tab of one that has ended. */
  openTerminal: takes({ place: placeSchema, replaces: id.optional(), ...consent }).gives<Terminal>(),
  /** Its latest output, which ends so many characters into all of it. Events bring the rest. */
  readTerminal: takes({ id }).gives<{ text: string; end: number }>(),
  /** The window has drawn the output up to here. A terminal that is far ahead of that waits. */
  confirmTerminal: takes({ id, end: z.int() }).gives<null>(),
  /** `isBinary` says that each character stands for a byte. */
  writeTerminal: takes({ id, text: z.string(), isBinary: z.boolean().default(false) }).gives<null>(),
  resizeTerminal: takes({ id, size: terminalSizeSchema }).gives<null>(),
  closeTerminal: takes({ id }).gives<null>(),

  /** For a `command`, the definition's script serves a page on `{port}`, or else is run before a shell is ready. */
  startInteractive: takes({
    cluster,
    kind: z.enum(['shell', 'jupyter', 'command']),
    definition: z.record(z.string(), z.unknown()).default({}),
  }).gives<InteractiveJob>(),
  /** Starts a job that has what this run has, and waits at its first command. */
  debugRun: takes({ sweep, run, acceptsSetup: z.boolean().default(false) }).gives<DebugJob>(),
  /** With `fresh`, asks the cluster, and also finds those that other computers have started. */
  listInteractive: takes({ cluster, fresh: z.boolean().default(false) }).gives<InteractiveJob[]>(),
  /** Forwards the page of an interactive job, and gives its address once it answers. */
  openInteractive: takes({ id, ...consent }).gives<string>(),

  listForwards: takes({}).gives<Forward[]>(),
  /** By default it takes the same port here, or else a free one. */
  forwardPort: takes({ cluster, job: jobId, port, localPort: port.optional(), ...consent }).gives<Forward>(),
  stopForward: takes({ localPort: port }).gives<null>(),
  findServedPages: takes({ subject, nodes: z.array(z.string()) }).gives<ServedPage[]>(),

  saveSshEntry: takes({ cluster, job: jobId, ...consent }).gives<SavedSshEntry>(),
  /** Adds the line that names Jobdeck's file to the user's SSH config. */
  includeSshEntries: takes({}).gives<null>(),
  /** Opens a forwarded page in the user's browser, or a job in VS Code. */
  openAddress: takes({
    url: z
      .string()
      .regex(/^(http:\/\/127\.0\.0\.1:\d+\/|vscode:\/\/vscode-remote\/ssh-remote\+jobdeck-)/, 'is not one of Jobdeck'),
  }).gives<null>(),
};
