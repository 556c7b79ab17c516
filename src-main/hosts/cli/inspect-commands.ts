import { clusterCommand } from './command';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { describeSuggestion, efficiencyFacts } from '../../contract/details';
import type { LogChunk } from '../../contract/jobs';
import { failure, withoutEscapes } from '../../contract/common';
import { note, print, printJson } from './output';
import { withSession, type Session } from './session';

const FOLLOW_PAUSE_MS = 1000;
/** The scheduler is asked whether the job has ended only while its log is quiet, and ever less often. */
const FIRST_CHECK_MS = 2000;
const LAST_CHECK_MS = 60_000;

interface LogOptions {
  cluster: string;
  stderr?: boolean;
  follow?: boolean;
  raw?: boolean;
}

async function printLog(session: Session, job: string, options: LogOptions): Promise<void> {
  const { api } = session;
  const cluster = await session.connect(options.cluster);
  const stream = options.stderr ? 'stderr' : 'stdout';
  const texts: string[] = [];
  let offset = 0;
  const readOn = async (): Promise<LogChunk> => {
    for (;;) {
      const chunk = await api.readLog({ subject: { cluster, job }, stream, from: offset });
      if (chunk.exists && chunk.start < offset) note(`${chunk.path} was cut short, so it is read anew.`);
      if (session.json) texts.push(chunk.text);
      else process.stdout.write(options.raw ? chunk.text : withoutEscapes(chunk.text));
      offset = chunk.end;
      if (chunk.text === '' || chunk.end >= chunk.size) return chunk;
    }
  };
  const stateOf = async () => (await api.queryJobs({ cluster, ids: [job] })).jobs[0];

  let last = await readOn();
  for (let gap = FIRST_CHECK_MS, checkAt = 0, ended = false; options.follow && !ended; last = await readOn()) {
    if (last.text === '' && Date.now() >= checkAt) {
      ended = (await stateOf())?.ended ?? true;
      checkAt = Date.now() + gap;
      gap = Math.min(gap * 1.3, LAST_CHECK_MS);
    }
    // Until the job starts, only the scheduler can say where its log will be.
    if (!ended) await delay(Math.max(FOLLOW_PAUSE_MS, last.path === '' ? checkAt - Date.now() : 0));
  }
  if (!last.exists) {
    const started = ((await stateOf())?.attempts ?? 0) > 0;
    throw failure(started ? `The log ${last.path} does not exist.` : `Job ${job} has not started, so it has no log.`);
  }
  if (session.json) printJson({ path: last.path, text: texts.join('') });
}

async function explain(session: Session, name: string, job: string): Promise<void> {
  const subject = { cluster: await session.connect(name), job };
  const [explanation, efficiency] = [await session.api.explainJob(subject), await session.api.measureJob(subject)];
  const lines = [
    explanation?.isStuck && 'It cannot start as it is.',
    explanation && [explanation.summary, explanation.advice].filter(Boolean).join(' '),
    ...(explanation?.priority.map(({ name: part, points }) => `Priority from ${part}: ${points}`) ?? []),
    explanation?.errors && `The end of its errors:\n${explanation.errors}\n`,
    ...(efficiency ? efficiencyFacts(efficiency).map((fact) => fact.join(': ')) : []),
    efficiency && describeSuggestion(efficiency) && `Next time, ask for ${describeSuggestion(efficiency)}.`,
  ].filter(Boolean);
  session.show({ id: job, explanation, efficiency }, () =>
    print(lines.join('\n') || `Job ${job} neither waits nor has run to an end.`),
  );
}

export function addInspectCommands(program: Command): void {
  clusterCommand(
    program,
    'explain <id>',
    'say why a job waits or has failed, and how much of its request it used',
  ).action((id: string, { cluster }: { cluster: string }) =>
    withSession(program, (session) => explain(session, cluster, id)),
  );

  clusterCommand(program, 'logs <id>', "print a job's output")
    .option('--stderr', 'its errors instead')
    .option('-f, --follow', 'go on until the job ends')
    .option('--raw', 'keep terminal escapes, such as colours')
    .action((job: string, options: LogOptions) => withSession(program, (session) => printLog(session, job, options)));
}
