// Sends a batch script to sbatch as it is.
import { WITH_FUNCTIONS } from '../../platform/connection/login-environment';
import { quote, words } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { ScriptDialect, ScriptSubmission } from '../batch-scripts';
import { runSlurm } from './command';
import type { Environment } from './environment';
import { logPathsAt } from './log-paths';
import { sacct } from './sacct';
import { compactRanges } from './values';

/** Only bash reads BASH_ENV, and these of its options do not show it. */
const PLAIN_BASH = /^#!\s*(\S*\/env\s+)?(\S*\/)?bash(\s+-[eul]+)?\s*(\n|$)/;

/** More than any folder is deep. */
const UP_TO_THE_ROOT = '/..'.repeat(40);

/**
 * An option that shows in the queue and in accounting, and that the job does not notice. Where it has a comment of its own,
 * the path of its input leads through a folder that is named so.
 */
function markerOf({ token, folder, job }: ScriptSubmission): string {
  if (!job.given.includes('comment')) return `--comment=${token}`;
  return `--input=${folder.replaceAll('%', '%%')}/${token}${UP_TO_THE_ROOT}${job.input ?? '/dev/null'}`;
}

/** Runs in the job's own shell before the script, leaves it as it was, and hands over to the login's own BASH_ENV. */
const startUpFile = (folder: string, recorder: string): string => `{
  IFS= read -r jobdeck_own <${quote(`${folder}/own-bash-env`)} || :
  case $0 in */slurm_script)
    if [ -n "\${jobdeck_own-}" ]; then BASH_ENV=$jobdeck_own; else unset BASH_ENV; fi
    # Reaching further nodes would take one of the job's step numbers.
    [ "\${SLURM_JOB_NUM_NODES:-1}\${SLURM_HET_SIZE-}" != 1 ] ||
      (sh ${quote(recorder)} $$ "\${SLURMD_NODENAME-}" "\${SLURM_ARRAY_TASK_ID-}" </dev/null >/dev/null &)
  esac
} 2>/dev/null
[ ! -r "\${jobdeck_own-}" ] || . "$jobdeck_own"
unset jobdeck_own
`;

/**
 * Some tasks of an array go again as the whole array, held, less the others. Only so do they see its count and bounds.
 * Nothing is released while one of the others remains, since it would overwrite its own log.
 */
function selection({ job, tasks }: ScriptSubmission, { cluster }: Environment): string | null {
  const wanted = new Set(tasks?.map(({ id }) => id));
  const others = job.tasks?.filter((id) => !wanted.has(id)) ?? [];
  if (others.length === 0) return null;
  return `id=\${1%;*}
unset SLURM_CLUSTERS $(env | sed -nE 's/^((SQUEUE|SCANCEL)_[A-Z0-9_]*)=.*/\\1/p')
${cluster === null ? '' : `export SLURM_CLUSTERS=${quote(cluster)}`}
scancel "\${id}_[${compactRanges(others)}]"
left=$(squeue --noheader --array --states=PENDING "--jobs=$id" --format=%K) &&
  ! echo "$left" | grep -Evx ${quote(['', ...wanted].join('|'))} >/dev/null ||
  { echo "The other tasks of array $id could not be cancelled, so it stays held." >&2; exit 1; }
${job.given.includes('hold') ? '' : 'scontrol release "$id"'}
`;
}

export function slurmScripts(environment: Environment): ScriptDialect {
  const { cluster, harmful } = environment;
  return {
    sendsParts: true,
    logPaths: (job, { logs, workdir }) => {
      // The queue's own word, which knows of a site's plugin too.
      const stdout = job.fields.StdOut ?? logs.stdout;
      const stderr = job.fields.StdErr ?? (logs.stderr === logs.stdout ? stdout : logs.stderr);
      return logPathsAt({ stdout, stderr }, job.fields.WorkDir ?? workdir, job);
    },
    files(submission) {
      const { folder, job, script, recorder, token, tasks } = submission;
      const select = selection(submission, environment);
      // bash expands the value of BASH_ENV.
      const records = recorder !== null && PLAIN_BASH.test(script) && !/[$`\\]/.test(folder);
      const command = words([
        ...(records || harmful.includes('SBATCH_WAIT') ? ['env', '-u', 'SBATCH_WAIT'] : []),
        ...(records ? [`BASH_ENV=${folder}/bash-env.sh`] : []),
        'sbatch',
        ...(cluster === null ? [] : [`--clusters=${cluster}`]),
        '--parsable',
        ...submission.options,
        markerOf(submission),
        ...(select === null ? [] : ['--hold']),
        submission.path,
        ...submission.args,
      ]);
      const submit = `cd ${quote(job.from)} && ${WITH_FUNCTIONS} ${command}`;
      const lines = [
        ...(job.given.includes('comment') ? [`mkdir ${quote(token)} || exit`] : []),
        ...(records ? ['printf "%s\\n" "${BASH_ENV-}" >own-bash-env || exit'] : []),
        // The reply comes last, so that a submission that is cut off is looked up and its selection made then.
        select === null
          ? submit
          : `reply=$(${submit}) || exit; sh select.sh "$(echo "$reply" | tail -n 1)" >&2; echo "$reply"`,
      ];
      return {
        intent: `${lines.join('\n')}\n`,
        tasks: `${tasks?.map(({ id }) => `_${id}`).join('\n') ?? (job.isHeterogeneous ? '+0' : '-')}\n`,
        ...(records && { 'bash-env.sh': startUpFile(folder, recorder) }),
        ...(select !== null && { 'select.sh': select }),
      };
    },
  };
}

/** The id of the job or array that was submitted with this token. */
export async function findScriptJob(
  shell: Shell,
  token: string,
  sinceSeconds: number,
  version: string | null,
): Promise<string | undefined> {
  const script = `squeue --me --all --noheader --states=all --Format='JobArrayID:|,State:|,NodeList:|,Comment:|,STDIN:|'`;
  const listing = (await runSlurm(shell, { label: 'Looking for the submission', script })) ?? '';
  // A request that no node can meet is refused, and still leaves a failed job that never started.
  const line = listing.split('\n').find((row) => row.includes(token) && !/^[^|]*\|FAILED\|\|/.test(row));
  if (line !== undefined) return /^\d+/.exec(line)?.[0];
  const recorded = await sacct(shell, { users: 'me' }, sinceSeconds, { version });
  const job = recorded?.find(
    ({ command, state, attempts }) => command?.includes(token) && (state !== 'failed' || attempts > 0),
  );
  return job && /^\d+/.exec(job.id)?.[0];
}
