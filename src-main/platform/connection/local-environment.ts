// An app that is started from the Dock or a launcher lacks what a terminal has: the PATH, the SSH agent, tokens.
import { LocalShell } from './local-shell';
import { inLoginShell } from './login-environment';
import { newMarker } from './shell';

/** Most users set their PATH in a file that only an interactive shell reads. That file may also ask a question, or start tmux. */
const TRIES = ['-l -i', '-l'];
const PATIENCE_SECONDS = 8;
/** Those of the shell itself, and those that decide how the app, which has started already, runs. */
const NOT_ADOPTED = /^(_|PWD|OLDPWD|SHLVL|TERM|JOBDECK_\w*|ELECTRON_\w*)$/;

let adoption: Promise<unknown> = Promise.resolve();

async function readVariables(flags: string, timeoutSeconds: number): Promise<[string, string][]> {
  const separator = newMarker();
  const print = `awk 'BEGIN { for (name in ENVIRON) printf "%s=%s${separator}", name, ENVIRON[name] }'`;
  const { script, printedIn } = inLoginShell(print, null, flags);
  const { stdout } = await new LocalShell().run({ label: 'Reading the login environment', script, timeoutSeconds });
  return (printedIn(stdout.toString()) ?? '').split(separator).flatMap((entry) => {
    const [, name, value = ''] = /^(\w+)=([^]*)/.exec(entry) ?? [];
    return name === undefined || NOT_ADOPTED.test(name) ? [] : [[name, value] as [string, string]];
  });
}

async function adopt(timeoutSeconds: number): Promise<boolean> {
  for (const flags of TRIES) {
    const variables = await readVariables(flags, timeoutSeconds).catch(() => []);
    if (variables.length === 0) continue;
    const { PATH: before = '' } = process.env;
    Object.assign(process.env, Object.fromEntries(variables));
    const folders = `${process.env.PATH ?? ''}:${before}`.split(':');
    process.env.PATH = [...new Set(folders.filter(Boolean))].join(':');
    return true;
  }
  return false;
}

/** Gives this process the variables of the user's login shell, unless a terminal started it. False if the shell gave none. */
export function adoptLoginEnvironment(timeoutSeconds = PATIENCE_SECONDS): Promise<boolean> {
  // A desktop inherits "linux" from the console that it was started on.
  const isFromTerminal = !['', 'dumb', 'linux'].includes(process.env.TERM ?? '');
  const adopted = isFromTerminal || process.platform === 'win32' ? Promise.resolve(true) : adopt(timeoutSeconds);
  adoption = adopted;
  return adopted;
}

/** To be awaited before a program is started for the user, or an agent is looked for. */
export const localEnvironmentReady = (): Promise<unknown> => adoption;
