// What stands in for the wrapper where a batch script goes to the scheduler as it is.
import { quote } from '../../platform/connection/quote';
import type { Job, LogStream } from '../../contract/jobs';
import { revisionFolder } from './layout';

/** A log that is written this long after its job ended is another job's by now. */
const LATE_SECONDS = 60;

/** `record.sh PID NODE TASK` samples the job of a run, for as long as that process lives. */
export function recorderFile(
  sweep: string,
  submission: string,
  runs: { index: number; task: string }[],
  seconds: number,
): string {
  const cases = runs.map(({ index, task }) => `  ${quote(task)}) run=${index} ;;\n`).join('');
  return `case $3 in\n${cases}  *) exit ;;\nesac
exec sh ${quote(`${submission}/sampler.sh`)} ${quote(`${sweep}/runs`)}/$run/telemetry ${seconds} "$1" "$2"\n`;
}

/** Keeps what the earlier attempts of these runs ran and printed, before a retry writes to the same logs. */
export function archiveScript(sweep: string, revision: string, runs: number[]): string {
  return `(cd ${quote(`${sweep}/runs`)} && for run in ${runs.join(' ')}; do
  starts=$(grep -s '^start' $run/status.tsv | sort -u | grep -c .) archive=$run/attempts/$starts
  if [ "$starts" -gt 0 ] && [ ! -d $archive ]; then
    mkdir -p $archive && cp $run/script.sh $archive/ || exit
    for log in stdout.log stderr.log; do [ ! -f $run/$log ] || cp $run/$log $archive/ || exit; done
    [ ! -d $run/telemetry ] || mv $run/telemetry $archive/
  fi
  rm -f $run/script.sh && cp ${quote(`${revisionFolder(sweep, revision)}/runs`)}/$run/* $run/ || exit
done) || exit`;
}

/** What the scheduler has told of a run's job, and its folder does not have yet. */
export interface News {
  index: number;
  /** Lines for `status.tsv`. */
  lines: string[];
  /** Set for a new start. */
  start?: { logs: Record<LogStream, string>; workdir: string };
  /** Set once a job has ended whose logs a later job may overwrite. */
  keepLogsAt?: number;
}

export function statusLine(event: 'start' | 'end' | 'seen', job: Job, revision: string): string {
  const rest = {
    start: [job.startedAt, job.id, job.restarts, job.nodes.join() || '-'],
    end: [job.endedAt, job.id, job.exitCode, '-'],
    seen: [job.endedAt, job.id, job.endedAt, '-'],
  }[event];
  return [event, ...rest, revision || '-'].join('\t');
}

export function recordNewsScript(sweep: string, news: News[]): string {
  const steps = news.flatMap(({ index, lines, start, keepLogsAt }) => [
    ...(start ? [`link ${index} ${[start.logs.stdout, start.logs.stderr, start.workdir].map(quote).join(' ')}`] : []),
    ...(keepLogsAt === undefined ? [] : [`keep ${index} ${keepLogsAt + LATE_SECONDS}`]),
    ...lines.map((line) => `printf '%s\\n' ${quote(line)} >>${index}/status.tsv || exit`),
  ]);
  return `cd ${quote(`${sweep}/runs`)} || exit
link() { ln -sf "$2" $1/stdout.log && ln -sf "$3" $1/stderr.log && ln -sfn "$4" $1/.workdir || exit; }
keep() {
  for log in $1/stdout.log $1/stderr.log; do
    [ -L $log ] && [ -f $log ] || continue
    if [ "$(date -r $log +%s)" -le $2 ]; then cp $log $log.$$; else echo "$(readlink $log) has been overwritten since this run ended." >$log.$$; fi &&
      mv $log.$$ $log || exit
  done
}
${steps.join('\n')}`;
}
