import { clusterCommand } from './command';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { formatBytes, inputError, plural } from '../../contract/common';
import {
  describeIndices,
  deservesRetry,
  FILES_HAVE_CHANGED,
  RUN_STATES,
  type SweepDefinition,
} from '../../contract/sweeps';
import { readUserFile } from '../../platform/storage/user-file';
import { listed, resourceSetting, RUNS_OPTION, wholeNumber } from './arguments';
import { note, print, warn } from './output';
import { withSession, type Session } from './session';
import { resumably } from './submitting';
import { showSweep } from './sweep-output';
import { connectFor, sweepCommand, withSweepFile } from './sweep-session';
import { choose, confirm } from './terminal-prompts';

interface RetryOptions {
  runs?: number[];
  state?: string[];
  time?: string;
  memory?: string;
  set?: Record<string, string>;
  file?: string;
  freshFiles?: boolean;
}

function states(text: string, earlier?: string[]): string[] {
  const all = listed(text, earlier);
  if (all.every((state) => (RUN_STATES as readonly string[]).includes(state))) return all;
  throw new InvalidArgumentError('It must be a state, such as failed, timeout, out-of-memory or cancelled.');
}

async function retry(session: Session, id: string, options: RetryOptions): Promise<void> {
  const { api } = session;
  const { time, memory, file, state } = options;
  const send = async (definition: SweepDefinition) => {
    await connectFor(session, id);
    const before = await api.refreshSweep({ sweep: id });
    const fitting = before.runs.filter(
      (run) => run.ended && (state ? state.includes(run.state) : deservesRetry({ ...run, isObsolete: undefined })),
    );
    const obsolete = options.runs ? [] : fitting.flatMap((run) => (run.isObsolete ? run.index : []));
    const runs =
      options.runs?.filter((index) => !state || fitting.some((run) => run.index === index)) ??
      fitting.flatMap((run) => (run.isObsolete ? [] : run.index));
    // A file may put their values back.
    if (obsolete.length > 0 && !file)
      note(`The sweep no longer has the values of runs ${describeIndices(obsolete)}. To retry them, use --runs.`);
    if (runs.length === 0 && !(file && obsolete.length > 0)) {
      const which = obsolete.length > 0 ? 'other run' : 'run';
      note(`No ${which} of ${id} ${state ? `is ${state.join(' or ')}` : 'has failed'}, so nothing was submitted.`);
      return before;
    }
    const overrides = { ...options.set, ...(time && { time }), ...(memory && { memory }) };
    const freshFiles = file !== undefined || options.freshFiles;
    const sweep = await resumably(session, id, () =>
      api.changeSweep({ sweep: id, retry: runs, definition, overrides, freshFiles }),
    );
    warn(sweep.notices);
    return sweep;
  };
  const known = await api.getDefinition({ sweep: id });
  showSweep(
    session,
    await (file && !known.batch
      ? withSweepFile(session, file, send)
      : send(file ? { ...known, script: await readUserFile(file, 'script') } : known)),
  );
}

async function extend(
  session: Session,
  id: string,
  path: string,
  { freshFiles = false, sameFiles = false },
): Promise<void> {
  const { api } = session;
  const sweep = await withSweepFile(session, path, async (definition) => {
    const answers = { n: 'send them as they are now', s: 'use the same files as the other runs' };
    const instead = "Add --fresh-files to send them as they are now, or --same-files to use the sweep's own.";
    const mustAsk = !freshFiles && !sameFiles && (await api.haveFilesChanged({ sweep: id, files: definition.files }));
    const isFresh = freshFiles || (mustAsk && (await choose(FILES_HAVE_CHANGED, answers, instead)) === 'n');
    await connectFor(session, id);
    return resumably(session, id, () => api.changeSweep({ sweep: id, definition, freshFiles: isFresh }));
  });
  warn(sweep.notices);
  showSweep(session, sweep);
}

async function extendSearch(session: Session, id: string, runs: number): Promise<void> {
  await connectFor(session, id);
  const sweep = await resumably(session, id, () => session.api.extendSearch({ sweep: id, runs }));
  warn(sweep.notices);
  showSweep(session, sweep);
}

async function remove(session: Session, id: string, { yes = false, keepFolder = false }): Promise<void> {
  const { api } = session;
  const { directory } = await api.getSweep({ sweep: id });
  if (!keepFolder) await connectFor(session, id);
  const bytes = yes || keepFolder ? null : await api.measureSweep({ sweep: id });
  const folder = bytes === null ? '' : `, and its ${formatBytes(bytes)} in ${directory}`;
  const deleted = yes || (await confirm(`Delete ${id} with its results${folder}?`));
  if (deleted) await api.deleteSweep({ sweep: id, keepFolder });
  session.show({ id, deleted }, () => print(deleted ? `Deleted ${id}.` : 'Nothing was deleted.'));
}

export function addRepairCommands(group: Command): void {
  sweepCommand(
    group,
    'retry <id>',
    'send again the runs that failed, timed out or ran out of memory',
    (session, id, command) => retry(session, id, command.opts()),
  )
    .option(...RUNS_OPTION)
    .option('--state <states>', 'the runs in these states, such as timeout,cancelled', states)
    .option('--time <limit>', 'a new time limit')
    .option('--memory <amount>', 'a new amount of memory')
    .option('--set <resource=value>', 'any other resource; can be repeated', resourceSetting)
    .option('--file <file>', 'a corrected batch script, or sweep file, whose local files go along anew')
    .option('--fresh-files', 'take a new snapshot of the local files');

  sweepCommand(
    group,
    'extend <id> [file]',
    'add the runs of a sweep file that the sweep does not have yet, or give a search more',
    (session, id, command) => {
      const [[, file], { more }] = [command.args, command.opts<{ more?: number }>()];
      if ((file === undefined) === (more === undefined)) throw inputError('Give either a sweep file or --more.');
      return more === undefined ? extend(session, id, file ?? '', command.opts()) : extendSearch(session, id, more);
    },
  )
    .option('--more <runs>', 'so many more runs for a search', wholeNumber)
    .addOption(new Option('--fresh-files', 'take a new snapshot of the local files').conflicts('sameFiles'))
    .option('--same-files', "use the sweep's snapshot, although the local files have changed");

  const adopt = clusterCommand(group, 'adopt <folder>', 'take in a sweep from its folder on the cluster');
  adopt.action((folder: string, { cluster }: { cluster: string }) =>
    withSession(adopt, async (session) =>
      showSweep(session, await session.api.adoptSweep({ cluster: await session.connect(cluster), folder })),
    ),
  );

  sweepCommand(group, 'submissions <id>', "show each submit command and the scheduler's reply", async (session, id) => {
    await connectFor(session, id);
    const reports = await session.api.listSubmissions({ sweep: id });
    const blocks = reports.map(({ number, outcome, runs, command, reply, errors }) =>
      [
        `Submission ${number}: ${outcome}, ${plural(runs.length, 'run')} (${describeIndices(runs)})`,
        `$ ${command.split('\n').at(-1) ?? ''}`,
        reply,
        errors,
      ]
        .filter(Boolean)
        .join('\n'),
    );
    session.show(reports, () => print(blocks.join('\n\n') || 'Nothing was submitted yet.'));
  });

  sweepCommand(group, 'size <id>', "show the size of a sweep's folder", async (session, id) => {
    await connectFor(session, id);
    const [{ directory }, bytes] = await Promise.all([
      session.api.getSweep({ sweep: id }),
      session.api.measureSweep({ sweep: id }),
    ]);
    session.show({ id, directory, bytes }, () =>
      print(bytes === null ? `${directory} is gone.` : `${formatBytes(bytes)} in ${directory}`),
    );
  });

  sweepCommand(group, 'delete <id>', 'delete a sweep, its results and its folder', (session, id, command) =>
    remove(session, id, command.opts()),
  )
    .option('--yes', 'do not ask')
    .option('--keep-folder', 'only forget it on this computer');
}
