import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Job, JobFields, LogStream } from '../../contract/jobs';
import { failure } from '../../contract/common';
import { directivesIn } from './directives';
import { tracesOf } from './job-script';
import { logPathsAt, logPathsIn } from './log-paths';
import { settingsOfJob } from './records';
import { logsOf, merged } from './script-request';

/** Accounting before 24.05 has no log paths, so they are then worked out from the command line and the script. */
export async function findLogs(shell: Shell, job: Job, fields: JobFields): Promise<Record<LogStream, string>> {
  const recorded = logPathsIn(fields, job);
  if (recorded) return recorded;
  const { script, options, hasChanged, hasLine } = await tracesOf(shell, job, fields);
  const asked = merged(
    directivesIn(script ?? '').options.filter(({ part }) => part === 0),
    options,
  );
  const paths = logPathsAt(logsOf(asked, job.arrayId !== null), settingsOfJob(fields)('WorkDir'), job);
  if (options.some(({ name }) => name === 'output') || (script !== null && hasLine && !hasChanged)) return paths;
  const { exitCode } = await shell.run({ label: 'Looking for the log', script: `[ -e ${quote(paths.stdout)} ]` });
  if (exitCode === 0) return paths;
  throw failure(`Where job ${job.id} wrote its output is no longer known.`, {
    hint: 'Slurm has forgotten it, and the script that named it is gone or has changed.',
  });
}
