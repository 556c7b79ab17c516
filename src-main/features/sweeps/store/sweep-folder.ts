import { privately, writeFileLine } from '../../../platform/connection/files';
import { quote, words } from '../../../platform/connection/quote';
import { runForText, type Shell } from '../../../platform/connection/shell';
import type { Emit } from '../../../contract/api/calls';
import { groupBy } from '../../../contract/common';
import type { PreparedRun } from '../plan/planner';
import { uploadSnapshot, type Snapshot } from '../plan/snapshot';
import {
  filesFolder,
  manifestPath,
  revisionFolder,
  secretsFolder,
  sharedFolders,
} from '../../../schedulers/runner/layout';
import { packedScripts } from '../../../schedulers/runner/packed-scripts';
import type { Manifest } from './manifest';
import { writeSecretsLines, type Secrets } from './secrets';

const RUNS_PER_COMMAND = 1000;
const SLOW_SECONDS = 600;

/** Another sweep's folder, and the snapshot in it. */
export interface Original {
  sweep: string;
  filesFolder: string;
}

export interface Staging {
  manifest: Manifest;
  runs: PreparedRun[];
  snapshot: Snapshot | null;
  secrets: Secrets;
  /** Of the ticket. */
  token: string;
  isRevision: boolean;
  /** The snapshot that a new one takes over from. */
  earlierFiles?: string;
  /** Gives its files and secrets. */
  original?: Original | undefined;
}

function runLines(runs: PreparedRun[], alsoIn: string | null): string[] {
  const makeFolders = `mkdir -p ${runs.map(({ index }) => index).join(' ')}`;
  return [
    makeFolders,
    ...(alsoIn === null ? [] : [`(cd ${quote(alsoIn)} && ${makeFolders})`]),
    privately(
      runs.map(({ index, script }) => writeFileLine(`${index}/script.sh`, script)),
      runs.map(({ index }) => `${index}/script.sh`),
    ),
    ...runs.flatMap(({ index, parameters, prologue }) => [
      writeFileLine(`${index}/parameters.json`, `${JSON.stringify(parameters)}\n`),
      ...(prologue ? [writeFileLine(`${index}/prologue.sh`, prologue)] : []),
    ]),
  ];
}

const packedLines = (files: [path: string, text: string][]): string[] => [
  'mkdir -p ../scripts',
  privately(
    files.map(([path, text]) => writeFileLine(`../${path}`, text)),
    files.map(([path]) => `../${path}`),
  ),
];

/**
 * What runs wrote into the shared snapshot, such as checkpoints, must be in the next one too. Such a file is newer than
 * the manifest of the snapshot that it was written in, which no uploaded one is.
 */
function carryOverScript(sweep: string, from: string, to: string): string {
  const each = `sweep=$1 to=$2; shift 2
for file; do
  for earlier in "$sweep" "$sweep"/revisions/*; do
    [ -f "$earlier/sweep.json" ] && [ "$earlier/files/$file" -nt "$earlier/sweep.json" ] && [ ! -e "$to/$file" ] || continue
    mkdir -p "$to/\${file%/*}" && { ln "$file" "$to/$file" 2>/dev/null || cp -p "$file" "$to/$file"; } || exit
  done
done`;
  return `! cd ${quote(from)} 2>/dev/null || find . -type f -exec sh -c ${quote(each)} sh ${words([sweep, to])} {} +`;
}

/** Writes a sweep's folder, or a revision's. The manifest comes last, so a folder that has one is complete, and is left alone. */
export async function stage(
  shell: Shell,
  { manifest, runs, snapshot, secrets, token, isRevision, earlierFiles, original }: Staging,
  emit: Emit,
): Promise<void> {
  const { directory } = manifest;
  const folder = revisionFolder(directory, isRevision ? token : '');
  const run = (lines: string[]): Promise<string> => {
    const script = ['set -e', `[ ! -e ${quote(manifestPath(folder))} ] || { echo complete; exit 0; }`, ...lines].join(
      '\n',
    );
    const shown = `# Writes each run's script and parameters, and then sweep.json, into ${folder}.\n# They can hold secrets, so they are not shown.`;
    return runForText(shell, { label: `Writing the sweep to ${folder}`, script, shown, timeoutSeconds: SLOW_SECONDS });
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
  if (original) {
    const theirs = quote(secretsFolder(original.sweep));
    await run([
      makeFolders,
      `cp -Rp ${words([`${original.filesFolder}/.`, filesFolder(folder)])}`,
      `[ ! -d ${theirs} ] || cp -Rp ${theirs} ${quote(directory)}`,
    ]);
  }
  if (snapshot && earlierFiles) await run([carryOverScript(directory, earlierFiles, filesFolder(folder))]);
  const isPacked = manifest.batches.some(({ pack }) => pack);
  // By index, so that the runs of one file of scripts are written together.
  const parts = [...groupBy(runs, ({ index }) => Math.floor(index / RUNS_PER_COMMAND)).values()];
  let done = 0;
  for (const part of parts) {
    await run([
      ...(done === 0 ? [makeFolders, ...writeSecretsLines(directory, secrets)] : []),
      `cd ${quote(`${folder}/runs`)}`,
      ...(isPacked ? packedLines(packedScripts(part)) : runLines(part, isRevision ? `${directory}/runs` : null)),
      ...(part === parts.at(-1)
        ? [
            privately([writeFileLine('../new', `${JSON.stringify(manifest)}\n`)], ['../new']),
            `mv ../new ${quote(manifestPath(folder))}`,
          ]
        : []),
    ]);
    emit({ type: 'staging', token, done: (done += part.length), total: runs.length });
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

export async function isFolderGone(shell: Shell, folder: string): Promise<boolean> {
  const script = `[ -f ${quote(manifestPath(folder))} ] || echo gone`;
  return (await runForText(shell, { label: `Looking for ${folder}`, script })) !== '';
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
