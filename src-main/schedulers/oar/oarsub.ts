import { quote, words } from '../../platform/connection/quote';
import { variablesAmong } from '../requests';
import type { Submission } from '../submission';
import type { BatchDialect } from '../dialect';
import { valuesOf } from './directives';
import { asDirectives, parseBatchScript } from './parse-script';
import preemptionHooks from './preemption-hooks.sh?raw';
import { oarSampling } from './sampling';
import { oarScripts } from './script-submission';
import { checkSweep } from './sweep-objections';

const FOLDER_VARIABLES = ['OAR_WORKDIR', 'OAR_O_WORKDIR', 'OAR_WORKING_DIRECTORY'];

/** What every site's oarsub and admission rules say to every job. OAR 3 copies its log to stderr too. */
const CHATTER =
  /Modify resource description|Automatically add the|Simple array job|Generat(e|ing) a job key|^OAR_\w+=|^#? *$|^# INFO: +Moldable|^\[ *(INFO|DEBUG)\] |^#ERROR: (unamed error)?$/i;

const withoutChatter = (text: string): string =>
  text
    .split('\n')
    .filter((line) => !CHATTER.test(line))
    .join('\n')
    .trim();

function submitScript({ name, folder, tasks, options, after }: Submission, major: number): string {
  const all = [...options, ...after.flatMap((id) => ['-a', id])];
  // OAR 2 drops an array's dependency if it is the only one. It keeps it for a job with two choices of resources,
  // which OAR 3 refuses in an array.
  const lists = valuesOf(all, '-l');
  const losesDependency = major < 3 && tasks > 1 && valuesOf(all, '-a').length === 1 && lists.length < 2;
  const sameAgain = lists.length === 1 ? lists : ["{type='default'}", "{type='default'}"];
  const isIdempotent = valuesOf(all, '-t').includes('idempotent') && !all.includes('-r');
  return `oarsub ${words([
    ...all,
    ...(losesDependency ? sameAgain.flatMap((list) => ['-l', list]) : []),
    ...(tasks > 1 ? ['--array', String(tasks)] : []),
    // OAR cannot take every character in a path, so the job opens its own log and enters its own folder.
    ...['--name', name, '-d', '/', '-O', '/dev/null', '-E', '/dev/null'],
    `exec sh ${quote(`${folder}/job.sh`)}${isIdempotent ? ' idempotent' : ''}`,
  ])} </dev/null`;
}

const idsIn = (reply: string): string[] => reply.match(/(?<=^OAR_JOB_ID=)[1-9]\d*$/gm) ?? [];

export const oarBatch: BatchDialect = {
  hooks: [
    'jd_task=$((OAR_ARRAY_INDEX - 1)) jd_job=$OAR_JOB_ID jd_restarts=0',
    'jd_node=$(sed 1q "$OAR_NODEFILE") jd_nodes=$(sort -u "$OAR_NODEFILE" | paste -sd, -)',
    'exec >>"$jd_submission/task-$jd_task.log" 2>&1',
    `jd_cancel_waiting() { oardel --sql "array_id = $OAR_ARRAY_ID AND state = 'Waiting'" >/dev/null 2>&1; }`,
    // A run sees its sweep as one array, however many it was sent in.
    `jd_export_variables() {
  export OAR_ARRAY_INDEX=$((jd_index + 1)) OAR_ARRAYINDEX=$((jd_index + 1)) ${FOLDER_VARIABLES.map((name) => `${name}="$jd_run"`).join(' ')}
  export OAR_STDOUT="$jd_run/stdout.log" OAR_STDERR="$jd_run/stderr.log"
}`,
    // OAR resubmits after more than 60 s by its own clock, which starts some seconds before the wrapper does.
    '[ "${1-}" != idempotent ] || jd_may_come_back() { [ "$1" -eq 99 ] && [ "$2" -ge 55 ]; }',
    preemptionHooks,
  ].join('\n'),
  sampling: oarSampling,
  directivePrefix: '#OAR',
  scripts: oarScripts,
  arrayVariables: (index) => ({ OAR_ARRAY_INDEX: String(index + 1) }),
  runVariables: ({ name, workdir }) =>
    variablesAmong({
      OAR_JOB_NAME: name,
      ...Object.fromEntries(FOLDER_VARIABLES.map((variable) => [variable, workdir])),
    }),
  checkSweep,
  asDirectives,
  firstIndex: 1,
  throttles: false,
  waitsForSuccess: false,
  parseBatchScript,
  logPathWord: (pattern, runName) =>
    pattern
      .split(/(%jobid%|%jobname%)/)
      .filter(Boolean)
      .map((part) => (part === '%jobid%' ? '"$OAR_JOB_ID"' : quote(part === '%jobname%' ? runName : part)))
      .join(''),
  isOwnLog: (pattern) => pattern.includes('%jobid%') || pattern === '/dev/null',
  submitScript: (submission) => submitScript(submission, 2),
  // oarsub deletes its jobs again if it fails after printing their ids.
  queuedIn: (reply, _tasks, succeeded) => {
    const jobIds = idsIn(reply);
    return succeeded && jobIds[0] ? { arrayId: /^OAR_ARRAY_ID=(\d+)$/m.exec(reply)?.[1] ?? jobIds[0], jobIds } : null;
  },
  // OAR 3 prints a refusal as a Python tuple.
  remarksIn: (reply, errors) => withoutChatter(`${reply}\n${errors}`).replace(/^\(-?\d+, (['"])(.*)\1\)$/gm, '$2'),
  mayHaveQueued: (reply, errors) =>
    idsIn(reply).length > 0 ||
    (/^$|timed out|connect|killed|terminated/i.test(withoutChatter(errors)) &&
      !/ADMISSION RULE\] (Error|Only)|^ERROR|^# ADMISSION RULE>/m.test(reply)),
  isQueueLimit: (remarks) =>
    /too many\b.*\bjobs|(more than|maximum( number)? of|at most|limit of)\b.*\b(jobs|reservations)/i.test(remarks),
};

export const oar3Batch: BatchDialect = { ...oarBatch, submitScript: (submission) => submitScript(submission, 3) };
