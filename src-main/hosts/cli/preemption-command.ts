import type { Command } from 'commander';
import type { Job } from '../../contract/jobs';
import { currentValue, formatDuration, inputError, isoSecond, spellSeconds } from '../../contract/common';
import { SHARE_DAYS, type PreemptionCandidates } from '../../contract/preemption';
import * as words from '../../contract/preemption/wording';
import { clusterCommand } from './command';
import { note, print, printTable, shortList, warn } from './output';
import { withSession, type Session } from './session';

interface Options {
  cluster: string;
  by?: string;
  candidates?: boolean;
  sweep?: string;
  shares?: boolean;
}

const instant = (at: number | null): string | null => (at === null ? null : isoSecond(at));
const seconds = (value: number | null): string => (value === null ? 'unknown' : spellSeconds(value));

async function showPolicy(session: Session, cluster: string): Promise<void> {
  const policy = currentValue(await session.api.readPreemption({ cluster }));
  const { enabled, classes, notes, change } = policy;
  session.show({ enabled, classes, notes, change }, () => {
    print(words.describePolicy(policy));
    if (!enabled || classes.length === 0) return;
    print('');
    printTable(
      [words.KIND_WORDS[policy.kind ?? 'partition'].toUpperCase(), 'A JOB IS', 'GRACE', 'EXEMPT FOR', 'PREEMPTED BY'],
      classes.map(({ name, preemptible, mode, graceSeconds, exemptSeconds, preemptedBy }) => [
        name,
        mode ? words.MODE_WORDS[mode] : 'unknown',
        ...(preemptible ? [seconds(graceSeconds), seconds(exemptSeconds), preemptedBy.join()] : [null, null, null]),
      ]),
    );
    if (classes.some(({ preemptible, mode, graceSeconds }) => preemptible && mode !== 'suspend' && graceSeconds === 0))
      print('\nWith no grace there will be no warning, so save checkpoints periodically.');
  });
  for (const text of notes) note(text);
  if (change) warn(change.lines.map((line) => `The rules were seen to change on ${instant(change.at) ?? ''}. ${line}`));
}

async function showJob(session: Session, cluster: string, job: string): Promise<void> {
  const found = await session.api.readJobPreemption({ cluster, job });
  const { kind } = currentValue(await session.api.readPreemption({ cluster }));
  session.show(found, () => {
    if (found.secondsLeft !== null)
      print(`Job ${job} is being preempted: ${words.describeCountdown(found.secondsLeft)}.`);
    print(words.describeRisk(found, kind, `Job ${job}`, found.comesBack));
    if (found.lastPreemption) print(words.describePreemption(found.lastPreemption));
    if (found.attempts.length === 0) return;
    print('');
    printTable(
      ['ATTEMPT', 'JOB', 'START', 'TIME', 'OUTCOME'],
      found.attempts.map(({ jobId, start, end, state }, index) => [
        index + 1,
        jobId,
        instant(start),
        end === null ? null : formatDuration(end - start),
        state === 'pending' ? 'requeued' : state,
      ]),
    );
    if (found.lostSeconds > 0) print(`\nIn preempted attempts: ${formatDuration(found.lostSeconds)}`);
  });
}

function printCandidates({ threats, victims, more }: PreemptionCandidates): void {
  const list = (title: string, jobs: Job[]): void => {
    if (jobs.length === 0) return;
    print(`${title}\n`);
    printTable(
      ['ID', 'NAME', 'USER', 'PARTITION', 'QOS', 'NODES'],
      jobs.map((job) => [job.id, job.name, job.user, job.partition, job.qos, shortList(job.nodes)]),
    );
  };
  list('Candidates: waiting jobs that the rules allow to preempt', threats);
  list('Candidates: running jobs that the rules allow it to preempt', victims);
  if (more > 0) print(`and ${more} more`);
  if (threats.length + victims.length === 0) print('No job that you can see is a candidate.');
}

async function showShares(session: Session, cluster: string): Promise<void> {
  const { shares, warnings } = await session.api.measurePreemptionShares({ cluster });
  warn(warnings);
  const rows = shares.map(({ name, jobs, preempted, lostSeconds }) => [
    name,
    jobs,
    `${preempted} (${Math.round((100 * preempted) / jobs)} %)`,
    formatDuration(lostSeconds),
  ]);
  session.show(shares, () => printTable(['WHERE', 'JOBS', 'PREEMPTED', 'IN PREEMPTED ATTEMPTS'], rows));
}

async function run(session: Session, job: string | undefined, options: Options): Promise<void> {
  const { by, candidates, sweep, shares } = options;
  if ([by, candidates, sweep, shares].filter(Boolean).length > 1)
    throw inputError('Give only one of --by, --candidates, --sweep and --shares.');
  if (by && !job) throw inputError('--by needs the id of the job that would be preempted.');
  if (job && (sweep ?? shares)) throw inputError(`--${sweep ? 'sweep' : 'shares'} takes no job id.`);
  const cluster = await session.connect(options.cluster);
  if (by && job) {
    const verdict = await session.api.judgePreemption({ cluster, preemptor: by, victim: job });
    session.show(verdict, () => print(words.describeVerdict(verdict, by, job)));
  } else if (candidates) {
    const candidates = await session.api.findCandidates({ cluster, job });
    session.show(candidates, () => printCandidates(candidates));
    for (const text of currentValue(await session.api.readPreemption({ cluster })).notes) note(text);
  } else if (sweep) {
    const loss = await session.api.measureSweepPreemption({ sweep: await session.api.findSweep({ name: sweep }) });
    session.show(loss, () => print(words.describeSweepLoss(loss)));
  } else if (shares) await showShares(session, cluster);
  else await (job ? showJob(session, cluster, job) : showPolicy(session, cluster));
}

export function addPreemptionCommand(program: Command): void {
  clusterCommand(program, 'preemption', "show who preempts whom, or a job's risk and attempts")
    .argument('[job]', 'the id of a job')
    .option('--by <job>', 'tell whether that job can preempt this one')
    .option('--candidates', 'list the jobs that may preempt this one or yours, or that this one may preempt')
    .option('--sweep <id>', 'show what preemption has cost a sweep')
    .option('--shares', `show the share of your jobs that were preempted in ${SHARE_DAYS} days`)
    .action((job: string | undefined, options: Options) =>
      withSession(program, (session) => run(session, job, options)),
    );
}
