import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json';
import type { AppOptions } from '../../app';
import { toProblem } from '../../contract/common';
import { addAccessCommands } from './access-commands';
import { addAppCommands } from './app-commands';
import { addClusterCommands } from './cluster-commands';
import { addDatasetCommand } from './dataset-command';
import { addEditCommand } from './edit-command';
import { addFileCommands } from './file-commands';
import { addHistoryCommands } from './history-commands';
import { addInspectCommands } from './inspect-commands';
import { addInteractiveCommands } from './interactive-commands';
import { addJobCommands } from './job-commands';
import { addLogCommand } from './log-commands';
import { addNodeCommands } from './node-commands';
import { printProblem } from './output';
import { addPoolCommands } from './pool-commands';
import { addPreemptionCommand } from './preemption-command';
import { addScriptCommands } from './script-commands';
import { ExitStatus, ReportedFailure } from './session';
import { addSweepCommands } from './sweep-commands';
import { addTelemetryCommand } from './telemetry-command';

export const EXIT_FAILED = 1;
const EXIT_WRONG_INPUT = 2;

const COMMAND_GROUPS = [
  addAppCommands,
  addClusterCommands,
  addJobCommands,
  addScriptCommands,
  addEditCommand,
  addHistoryCommands,
  addNodeCommands,
  addPoolCommands,
  addInspectCommands,
  addLogCommand,
  addPreemptionCommand,
  addTelemetryCommand,
  addDatasetCommand,
  addSweepCommands,
  addFileCommands,
  addAccessCommands,
  addInteractiveCommands,
];

/** Runs one command line, and gives its exit status. `appOptions` replace those that its core would have. */
export async function runCli(args: string[], appOptions: Partial<AppOptions> = {}): Promise<number> {
  const program = new Command('jobdeck')
    .description(manifest.description)
    .version(manifest.version)
    .option('--json', 'print one JSON value and nothing else')
    .option('--verbose', 'with an error, show the command that failed and its output')
    .setOptionValue('appOptions', appOptions)
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  for (const add of COMMAND_GROUPS) add(program);
  try {
    await program.parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_WRONG_INPUT;
    if (error instanceof ExitStatus) return error.status;
    if (error instanceof ReportedFailure) return EXIT_FAILED;
    const problem = toProblem(error);
    printProblem(problem, program.opts<{ verbose?: boolean }>().verbose);
    return problem.kind === 'input' ? EXIT_WRONG_INPUT : EXIT_FAILED;
  }
}
