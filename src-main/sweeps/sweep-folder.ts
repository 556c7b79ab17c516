import { writeFileLine } from '../connection/files';
import { quote, words } from '../connection/quote';
import { runForText, type Shell } from '../connection/shell';
import type { Emit } from '../contract/api';
import type { PreparedRun } from '../planning/planner';
import { uploadSnapshot, type Snapshot } from '../planning/snapshot';
import { filesFolder, manifestPath, revisionFolder, sharedFolders } from '../runner/layout';
import type { Manifest } from './manifest';

const RUNS_PER_COMMAND = 1000;
const SLOW_SECONDS = 600;

export interface Staging {
  manifest: Manifest;
  runs: PreparedRun[];
  snapshot: Snapshot | null;
  /** Of the ticket. */
  token: string;
  isRevision: boolean;
  /** The snapshot that a new one takes over from. */
  earlierFiles?: string;
}

function runLines(runs: PreparedRun[], alsoIn: string | null): string[] {
  const makeFolders = `mkdir -p ${runs.map(({ index }) => index).join(' ')}`;
  return [
    makeFolders,
    ...(alsoIn === null ? [] : [`(cd ${quote(alsoIn)} && ${makeFolders})`]),
    ...runs.flatMap(({ index, script, parameters, prologue }) => [
      writeFileLine(`${index}/script.sh`, script),
      writeFileLine(`${index}/parameters.json`, `${JSON.stringify(parameters)}\n`),
      ...(prologue ? [writeFileLine(`${index}/prologue.sh`, prologue)] : []),
    ]),
  ];
}

/** Runs work in the snapshot, so what they wrote there since `since`, such as checkpoints, must be in the next one too. */
function carryOverScript(from: string, to: string, since: string): string {
  const each =
    'to=$1; shift; for file; do [ -e "$to/$file" ] || { mkdir -p "$to/${file%/*}" && { ln "$file" "$to/$file" 2>/dev/null || cp -p "$file" "$to/$file"; }; }; done';
  return `! cd ${quote(from)} 2>/dev/null || find . -type f -newer ${quote(since)} -exec sh -c ${quote(each)} sh ${quote(to)} {} +`;
}

/** Writes a sweep's folder, or a revision's. The manifest comes last, so a folder that has one is complete, and is left alone. */
export async function stage(
  shell: Shell,
  { manifest, runs, snapshot, token, isRevision, earlierFiles }: Staging,
  emit: Emit,
): Promise<void> {
  const { directory } = manifest;
  const folder = revisionFolder(directory, isRevision ? token : '');
  const run = (lines: string[]): Promise<string> => {
    const script = ['set -e', `[ ! -e ${quote(manifestPath(folder))} ] || { echo complete; exit 0; }`, ...lines].join(
      '\n',
    );
    return runForText(shell, { label: `Writing the sweep to ${folder}`, script, timeoutSeconds: SLOW_SECONDS });
  };
  const folders = [
    `${folder}/runs`,
    filesFolder(folder),
    `${directory}/submissions`,
    ...Object.values(sharedFolders(directory)),
  ];
  const makeFolders = `mkdir -p ${words(folders)}`;
  if (snapshot) {
    if (await run([makeFolders])) return;
    await uploadSnapshot(shell, snapshot, filesFolder(folder), (doneBytes) =>
      emit({ type: 'snapshot', token, size: snapshot.size, doneBytes }),
    );
  }
  if (snapshot && earlierFiles)
    await run([carryOverScript(earlierFiles, filesFolder(folder), manifestPath(directory))]);
  for (let first = 0; first < runs.length; first += RUNS_PER_COMMAND) {
    const isLast = first + RUNS_PER_COMMAND >= runs.length;
    await run([
      ...(first === 0 ? [makeFolders] : []),
      `cd ${quote(`${folder}/runs`)}`,
      ...runLines(runs.slice(first, first + RUNS_PER_COMMAND), isRevision ? `${directory}/runs` : null),
      ...(isLast
        ? [
            `printf '%s\\n' ${quote(JSON.stringify(manifest))} >../new.$$`,
            `mv ../new.$$ ${quote(manifestPath(folder))}`,
          ]
        : []),
    ]);
  }
}

/** Removes a folder that was staged in vain, unless something was submitted from it. */
export async function removeStaged(shell: Shell, folder: string): Promise<void> {
  const script = `[ -d ${quote(`${folder}/submissions/0`)} ] || rm -rf ${quote(folder)}`;
  await runForText(shell, { label: `Removing ${folder}`, script, timeoutSeconds: SLOW_SECONDS });
}

/** Removes the folder only if its manifest says that it is this sweep's. The manifest goes last, so that a cut can be made up for. */
export async function removeSweepFolder(shell: Shell, folder: string, id: string): Promise<void> {
  const script = `[ -e ${quote(folder)} ] || exit 0
cd ${quote(folder)} || exit
grep -qsF ${quote(`"id":"${id}"`)} sweep.json || { echo 'it has no sweep.json of this sweep, so it was left alone' >&2; exit 1; }
chmod -R u+w . 2>/dev/null
find . -mindepth 1 -maxdepth 1 ! -name sweep.json -exec rm -rf {} + && cd / && rm -rf ${quote(folder)}`;
  await runForText(shell, { label: `Removing ${folder}`, script, timeoutSeconds: SLOW_SECONDS });
}

/** Null if the folder is gone. */
export async function measureFolder(shell: Shell, folder: string): Promise<number | null> {
  const script = `cd ${quote(folder)} 2>/dev/null && du -sk . 2>/dev/null || :`;
  const kilobytes = parseInt(
    await runForText(shell, { label: `Measuring ${folder}`, script, timeoutSeconds: SLOW_SECONDS }),
    10,
  );
  return Number.isNaN(kilobytes) ? null : kilobytes * 1024;
}

/** The names of the sweeps' folders in a work folder, newest first. */
export async function listSweepFolders(shell: Shell, root: string): Promise<string[]> {
  const script = `cd ${quote(root)} 2>/dev/null && ls -t -- */sweep.json 2>/dev/null || :`;
  const output = await runForText(shell, { label: `Looking for sweeps in ${root}`, script });
  return output.match(/^.+(?=\/sweep\.json$)/gm) ?? [];
}

export function requireFolderScript(folder: string): string {
  const complaint = quote(`the folder ${folder} is gone, or this login cannot read it`);
  return `[ -f ${quote(manifestPath(folder))} ] || { echo ${complaint} >&2; exit 1; }`;
}
