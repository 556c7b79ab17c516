import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Subject } from '../../contract/api/call';
import { failure, inputError, withoutEscapes } from '../../contract/common';
import type { LogChunk } from '../../contract/jobs';
import { wholeNumber } from './arguments';
import { clusterCommand } from './command';
import { jsonText, note } from './output';
import { withSession, type Session } from './session';
import { connectFor, sweepCommand } from './sweep-session';

const FOLLOW_PAUSE_MS = 1000;
/** The scheduler is asked whether the job has ended only while its log is quiet, and ever less often. */
const FIRST_CHECK_MS = 2000;
const LAST_CHECK_MS = 60_000;

interface LogOptions {
  stderr?: boolean;
  follow?: boolean;
  raw?: boolean;
}

interface Source {
  subject: Subject;
  /** Such as `Job 12`. */
  name: string;
  stateOf(): Promise<{ ended: boolean; attempts: number } | undefined>;
}

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

async function printLog({ api, json }: Session, source: Source, options: LogOptions): Promise<void> {
  const stream = options.stderr ? 'stderr' : 'stdout';
  let [offset, hasBegun] = [0, false];
  const readOn = async (): Promise<LogChunk> => {
    for (;;) {
      const chunk = await api.readLog({ subject: source.subject, stream, from: offset });
      if (chunk.exists && chunk.start < offset) note(`${chunk.path} was cut short, so it is read anew.`);
      // A log can be longer than a string, so its JSON is written piece by piece.
      if (json && chunk.exists && !hasBegun) await write(`{\n  "path": ${jsonText(chunk.path)},\n  "text": "`);
      hasBegun ||= chunk.exists;
      await write(json ? jsonText(chunk.text).slice(1, -1) : options.raw ? chunk.text : withoutEscapes(chunk.text));
      offset = chunk.end;
      if (chunk.text === '' || chunk.end >= chunk.size) return chunk;
    }
  };

  let last = await readOn();
  for (let gap = FIRST_CHECK_MS, checkAt = 0, ended = false; options.follow && !ended; last = await readOn()) {
    if (last.text === '' && Date.now() >= checkAt) {
      ended = (await source.stateOf())?.ended ?? true;
      checkAt = Date.now() + gap;
      gap = Math.min(gap * 1.3, LAST_CHECK_MS);
    }
    // Until the job starts, only the scheduler can say where its log will be.
    if (!ended) await delay(Math.max(FOLLOW_PAUSE_MS, last.path === '' ? checkAt - Date.now() : 0));
  }
  if (!hasBegun) {
    const started = ((await source.stateOf())?.attempts ?? 0) > 0;
    throw failure(
      started ? `The log ${last.path} does not exist.` : `${source.name} has not started, so it has no log.`,
    );
  }
  if (json) await write('"\n}\n');
}

const withLogOptions = (command: Command): Command =>
  command
    .option('--stderr', 'its errors instead')
    .option('-f, --follow', 'go on until it ends')
    .option('--raw', 'keep terminal escapes, such as colours');

export function addLogCommand(program: Command): void {
  withLogOptions(clusterCommand(program, 'logs <id>', "print a job's output")).action(
    (job: string, options: LogOptions & { cluster: string }) =>
      withSession(program, async (session) => {
        const cluster = await session.connect(options.cluster);
        const stateOf = async () => (await session.api.queryJobs({ cluster, ids: [job] })).jobs[0];
        await printLog(session, { subject: { cluster, job }, name: `Job ${job}`, stateOf }, options);
      }),
  );
}

export function addRunLogCommand(group: Command): void {
  const command = sweepCommand(group, 'logs <id>', "print a run's output", async (session, sweep) => {
    const { run: given, ...options } = command.opts<LogOptions & { run?: number }>();
    const { length } = (await session.api.getSweep({ sweep })).runs;
    if (given === undefined && length > 1) throw inputError(`Choose a run with --run, from 0 to ${length - 1}.`);
    const run = given ?? 0;
    await connectFor(session, sweep);
    const stateOf = async () => (await session.api.refreshSweep({ sweep, askScheduler: false })).runs[run];
    // Only then is a retry's log told from that of the attempt before.
    await stateOf();
    await printLog(session, { subject: { sweep, run }, name: `Run ${run}`, stateOf }, options);
  });
  withLogOptions(command.option('--run <number>', 'which run', wholeNumber));
}
