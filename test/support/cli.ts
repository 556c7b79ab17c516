import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { CLI } from './paths';

/** The built program, with a data folder of its own. */
export class Cli {
  constructor(
    readonly home: string,
    private readonly extraEnv: NodeJS.ProcessEnv = {},
  ) {}

  get env() {
    return { ...process.env, JOBDECK_HOME: this.home, ...this.extraEnv };
  }

  start(...args: string[]) {
    return this.spawn(process.execPath, [CLI, ...args]);
  }

  /** Runs a command line on a pseudo-terminal, whose keyboard is the child's input. */
  startOnTerminal(commandLine: string) {
    return this.spawn('script', ['--quiet', '--return', '--command', commandLine, '/dev/null']);
  }

  private spawn(program: string, args: string[]) {
    const child = spawn(program, args, { env: this.env });
    const seen = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text));
    const done = once(child, 'close').then(([status]) => ({ status, ...seen }));
    return { child, seen, done };
  }

  run(...args: string[]) {
    return this.start(...args).done;
  }

  /** Runs a command that must succeed, with --json. */
  async json(...args: string[]) {
    const { status, stdout, stderr } = await this.run(...args, '--json');
    if (status !== 0) throw new Error(`jobdeck ${args.join(' ')} exited with ${status}: ${stderr}`);
    return JSON.parse(stdout);
  }

  async serve(...args: string[]) {
    const server = this.start(...args);
    const ended = server.done.then(({ stderr }) => Promise.reject(new Error(`The server ended: ${stderr}`)));
    ended.catch(() => {});
    await Promise.race([once(server.child.stdout, 'data'), ended]);
    const stop = () => server.child.kill() && server.done;
    return { ...server, url: server.seen.stdout.trim(), stop };
  }

  /** Ends whatever this data folder still runs on this computer. */
  cancelLocalJobs() {
    const run = (...args: string[]) =>
      spawnSync(process.execPath, [CLI, ...args], { env: this.env, encoding: 'utf8' }).stdout;
    const ids = JSON.parse(run('jobs', '-c', 'local', '--json') || '[]').map(({ id }) => id);
    if (ids.length > 0) run('cancel', '-c', 'local', ...ids);
    return ids.length > 0;
  }
}
