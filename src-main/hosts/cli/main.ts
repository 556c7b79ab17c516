import { version } from '../../../package.json';

const given = process.argv.slice(2);

async function run(): Promise<void> {
  const [{ cacheCompiledCode }, { dataFolder }] = await Promise.all([
    import('./code-cache'),
    import('../../platform/storage/data-folder'),
  ]);
  cacheCompiledCode(dataFolder(), given.slice(0, given[0] === 'sweep' ? 2 : 1).join(' '));
  const { EXIT_FAILED, runCli } = await import('./program');
  // A reader such as "head" may close the pipe early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : EXIT_FAILED));
  process.exitCode = await runCli(given.length > 0 ? given : ['open']);
}

if (['--version', '-V'].includes(given.join(' '))) console.log(version);
else void run();
