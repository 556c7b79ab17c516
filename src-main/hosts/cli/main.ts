import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json';
import { errorCode, toProblem } from '../../contract/problem';
import { addAppCommands } from './app-commands';
import { addClusterCommands } from './cluster-commands';
import { addDatasetCommand } from './dataset-command';
import { addEditCommand } from './edit-command';
import { addHistoryCommands } from './history-commands';
import { addInspectCommands } from './inspect-commands';
import { addJobCommands } from './job-commands';
import { addNodeCommands } from './node-commands';
import { printProblem } from './output';
import { addPoolCommands } from './pool-commands';
import { addPreemptionCommand } from './preemption-command';
import { addSweepCommands } from './sweep-commands';
import { addTelemetryCommand } from './telemetry-command';

const EXIT_FAILED = 1;
const EXIT_WRONG_INPUT = 2;

const program = new Command('jobdeck')
  .description(manifest.description)
  .version(manifest.version)
  .option('--json', 'print one JSON value and nothing else')
  .option('--verbose', 'with an error, show the command that failed and its output')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();
for (const add of [
  addAppCommands,
  addClusterCommands,
  addJobCommands,
  addEditCommand,
  addHistoryCommands,
  addNodeCommands,
  addPoolCommands,
  addInspectCommands,
  addPreemptionCommand,
  addTelemetryCommand,
  addDatasetCommand,
  addSweepCommands,
])
  add(program);

// A reader such as "head" may close the pipe early.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : EXIT_FAILED));

const given = process.argv.slice(2);
program.parseAsync(given.length > 0 ? given : ['open'], { from: 'user' }).catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_WRONG_INPUT;
    return;
  }
  const problem = toProblem(error);
  printProblem(problem, program.opts<{ verbose?: boolean }>().verbose);
  process.exitCode = problem.kind === 'input' ? EXIT_WRONG_INPUT : EXIT_FAILED;
});
