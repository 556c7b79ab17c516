import { writeFileLine } from '../connection/files';
import { quote, words } from '../connection/quote';
import { runForText, type Shell } from '../connection/shell';
import { manifestPath, sharedFolders, SWEEP_FOLDER_VERSION } from '../runner/layout';
import type { PreparedRun, SweepPlan } from './planner';

const RUNS_PER_COMMAND = 1000;
const WRITE_SECONDS = 600;

function runLines(runs: PreparedRun[]): string[] {
  return [
    `mkdir -p ${runs.map(({ index }) => index).join(' ')}`,
    ...runs.flatMap(({ index, script, parameters, redirect }) => [
      writeFileLine(`${index}/script.sh`, script),
      writeFileLine(`${index}/parameters.json`, `${JSON.stringify(parameters)}\n`),
      ...(redirect ? [writeFileLine(`${index}/redirect.sh`, redirect)] : []),
    ]),
  ];
}

/** Writes a sweep's folder on the cluster. The manifest comes last, so a folder that has one is complete. */
export async function writeSweepFolder(shell: Shell, plan: SweepPlan, runs: PreparedRun[]): Promise<void> {
  const { id, folder, definition, batches, ticket } = plan;
  const manifest = { version: SWEEP_FOLDER_VERSION, id, createdAt: ticket.createdAt, definition, batches };
  const runsFolder = `${folder}/runs`;
  for (let first = 0; first < runs.length; first += RUNS_PER_COMMAND) {
    const isLast = first + RUNS_PER_COMMAND >= runs.length;
    const lines = [
      'set -e',
      `[ ! -e ${quote(manifestPath(folder))} ] || exit 0`,
      ...(first === 0
        ? [`mkdir -p ${words([runsFolder, `${folder}/submissions`, ...Object.values(sharedFolders(folder))])}`]
        : []),
      `cd ${quote(runsFolder)}`,
      ...runLines(runs.slice(first, first + RUNS_PER_COMMAND)),
      ...(isLast
        ? [
            writeFileLine('../sweep.new', `${JSON.stringify(manifest)}\n`),
            `mv ../sweep.new ${quote(manifestPath(folder))}`,
          ]
        : []),
    ];
    await runForText(shell, {
      label: `Writing the sweep to ${folder}`,
      script: lines.join('\n'),
      timeoutSeconds: WRITE_SECONDS,
    });
  }
}

/** Only for a sweep of which the scheduler took nothing. */
export async function removeSweepFolder(shell: Shell, folder: string): Promise<void> {
  const script = `[ ! -f ${quote(manifestPath(folder))} ] || rm -rf ${quote(folder)}`;
  await runForText(shell, { label: `Removing ${folder}`, script, timeoutSeconds: WRITE_SECONDS });
}

export function requireFolderScript(folder: string): string {
  const complaint = quote(`the folder ${folder} is gone, or this login cannot read it`);
  return `[ -f ${quote(manifestPath(folder))} ] || { echo ${complaint} >&2; exit 1; }`;
}
