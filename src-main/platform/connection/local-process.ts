import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { Readable, Writable } from 'node:stream';
import type { TerminalSize } from '../../contract/interactive';
import type { Process } from './program';

export const TERMINAL_TYPE = 'xterm-256color';

async function spawnOnTerminal(file: string, args: string[], size: TerminalSize, cwd: string): Promise<Process> {
  // Loaded late, since it has a native part.
  const pty = await import('@lydell/node-pty');
  const child = pty.spawn(file, args, {
    name: TERMINAL_TYPE,
    cols: size.columns,
    rows: size.rows,
    cwd,
    encoding: null,
  });
  const output = new Readable({ read: () => child.resume() });
  let isAlive = true;
  child.onData((bytes) => output.push(bytes) || child.pause());
  return {
    // With no encoding, it takes and gives bytes.
    input: new Writable({ write: (bytes: string, _encoding, done) => done(void (isAlive && child.write(bytes))) }),
    output,
    errors: null,
    ended: new Promise((resolve) =>
      child.onExit(({ exitCode, signal }) => {
        isAlive = false;
        output.push(null);
        resolve(signal ? 128 + signal : exitCode);
      }),
    ),
    resize: ({ columns, rows }) => void (isAlive && child.resize(columns, rows)),
    close: () => void (isAlive && child.kill()),
  };
}

/** Starts a program on this computer, on a terminal of its own if it is given a size. */
export async function spawnLocally(
  file: string,
  args: string[],
  terminal?: TerminalSize,
  cwd = homedir(),
): Promise<Process> {
  if (terminal) return spawnOnTerminal(file, args, terminal, cwd);
  const child = spawn(file, args, { cwd, windowsHide: true });
  const ended = new Promise<number | null>((resolve) => child.on('exit', resolve));
  await once(child, 'spawn');
  const close = (): void => {
    child.stdin.destroy();
    child.kill('SIGHUP');
  };
  return { input: child.stdin, output: child.stdout, errors: child.stderr, ended, resize: () => undefined, close };
}
