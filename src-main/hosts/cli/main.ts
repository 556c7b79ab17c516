import { errorCode } from '../../contract/common';
import { EXIT_FAILED, runCli } from './program';

// A reader such as "head" may close the pipe early.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : EXIT_FAILED));

const given = process.argv.slice(2);
void runCli(given.length > 0 ? given : ['open']).then((status) => (process.exitCode = status));
