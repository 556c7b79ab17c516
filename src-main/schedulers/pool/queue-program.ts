import type { SchedulerSettings } from '../scheduler';
import { createHash } from 'node:crypto';
import { quote, quotePath } from '../../platform/connection/quote';
import { commandFailure, runForText, type Command, type Shell } from '../../platform/connection/shell';
import type { WorkerSettings } from '../../contract/clusters';
import basics from './program/basics.sh?raw';
import commands from './program/commands.sh?raw';
import copies from './program/copies.sh?raw';
import dispatcher from './program/dispatcher.sh?raw';
import machines from './program/machines.sh?raw';
import mirror from './program/mirror.sh?raw';
import outcomes from './program/outcomes.sh?raw';
import parallel from './program/parallel.sh?raw';
import reach from './program/reach.sh?raw';
import relay from './program/relay.sh?raw';
import sharedFiles from './program/shared-files.sh?raw';
import task from './program/task.sh?raw';
import worker from './program/worker.sh?raw';
import { HEAD } from './listing';

const QUEUE_VERSION = 3;
const HEAD_PARTS = [outcomes, dispatcher, parallel, reach, relay, copies, sharedFiles];
const PROGRAM = [basics, task, mirror, worker, machines, ...HEAD_PARTS, commands].join('\n');
/** Named by its content, so that a new release never changes a script that is running. */
const PROGRAM_FILE = `pool-${createHash('sha256').update(PROGRAM).digest('hex').slice(0, 12)}.sh`;
const NOT_SET_UP = 93;

const gpuRule = (assigns: boolean | null): string => (assigns === null ? 'auto' : assigns ? 'yes' : 'no');

/** The text of the queue's `roster`, as a shell word. A paused worker has no slots, and a line that remembers them. */
function workerListWord({ workers, headAssignsGpus, headPaused }: WorkerSettings, sshConfig: string | null): string {
  const lines = [
    `head ${gpuRule(headAssignsGpus)}`,
    ...(headPaused ? [`paused ${HEAD}`] : []),
    ...workers.flatMap(({ host, slots, assignsGpus, paused }) => [
      `worker ${host} ${paused ? 0 : slots} ${gpuRule(assignsGpus)}`,
      ...(paused ? [`paused ${host} ${slots}`] : []),
    ]),
  ];
  return quote(lines.join('\n')) + (sshConfig?.match(/^[^$]+$/) ? `'\nconfig '${quotePath(sshConfig)}` : '');
}

/** Runs the verbs of the program in `program/` on the head, and puts it there if need be. */
export class QueueProgram {
  constructor(
    private readonly shell: Shell,
    private readonly settings: SchedulerSettings,
  ) {}

  /** `words` are a verb and its arguments, and `lines` a command that prints its input. */
  async run(command: Omit<Command, 'script'>, words: string, lines?: string): Promise<string> {
    const brief = { ...command, script: this.script(words, `exit ${NOT_SET_UP}`, lines) };
    const outcome = await this.shell.run(brief);
    if (outcome.exitCode === 0) return outcome.stdout.toString();
    if (outcome.exitCode !== NOT_SET_UP) throw commandFailure(brief, outcome);
    return runForText(this.shell, { ...command, script: this.wholeScript(words, lines) });
  }

  /** A script that brings the program along. */
  wholeScript(words: string, lines?: string): string {
    const setUp = `printf %s ${quote(PROGRAM)} >new.$$ && mv new.$$ $program && program=$(sh $program set-up ${QUEUE_VERSION})`;
    return this.script(words, setUp, lines);
  }

  /** Until a version 2 queue is idle, `set-up` names its own program, which needs the line `lease` to stay. */
  private script(words: string, ifNotSetUp: string, lines?: string): string {
    const { slots, roster, changedAt, ssh } = this.settings.profile();
    const settings = [
      `${changedAt?.slots ?? 0} '${slots ?? ''}'`,
      ...(roster ? [`${changedAt?.roster ?? 0} "$lease"${workerListWord(roster, ssh?.configFile ?? null)}`] : []),
    ];
    return `queue=${this.settings.queueFolder} program=${PROGRAM_FILE} version=
[ -d "$queue" ] || mkdir -p "$queue" || exit
cd "$queue" || exit
[ ! -s version ] || read -r version <version
[ "\${version:-0}" -le ${QUEUE_VERSION} ] || { echo "the queue in $queue belongs to a newer Jobdeck" >&2; exit 1; }
[ -f $program ] && [ "$version" = ${QUEUE_VERSION} ] || { ${ifNotSetUp}; } || exit
[ "$program" = ${PROGRAM_FILE} ] && lease= || lease="$(grep '^lease ' roster)
"
sh "$program" configure ${settings.join(' ')} || exit
${lines ? `${lines} | ` : ''}sh "$program" ${words}`;
  }
}
