import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { errorCode, failure } from '../../contract/common';
import { enclosed, secondsFor, timeoutFailure, type Command, type Outcome, type Shell } from './shell';

/** Runs each script in a fresh `sh` on this computer. */
export class LocalShell implements Shell {
  run(command: Command): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      // A session of its own, so that what the script leaves running survives Ctrl-C and the app's end.
      const child = spawn('sh', command.input ? ['-c', command.script] : [], {
        cwd: homedir(),
        detached: true,
        windowsHide: true,
      });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      const timer = setTimeout(
        () => {
          reject(timeoutFailure(command));
          try {
            if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
          } catch {
            child.kill('SIGKILL');
          }
        },
        secondsFor(command) * 1000,
      );
      child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
      child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
      child.on('error', (error) => {
        clearTimeout(timer);
        const hint = 'Running jobs here needs a POSIX shell. On Windows, use Jobdeck inside WSL.';
        reject(errorCode(error) === 'ENOENT' ? failure('This computer has no "sh".', { hint }) : error);
      });
      child.on('close', (exitCode) => {
        clearTimeout(timer);
        resolve({ stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString(), exitCode: exitCode ?? 1 });
      });
      child.stdin.on('error', () => undefined).end(command.input ?? enclosed(command.script));
    });
  }
}
