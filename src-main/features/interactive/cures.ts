import type { Problem } from '../../contract/common';
import type { InteractiveJob } from '../../contract/interactive';

const LOG_LINES = 20;

/** By what the log says. */
const CURES: [words: RegExp, message: string, hint: string][] = [
  [
    /JupyterLab is not installed/,
    'JupyterLab is not installed in this environment.',
    'Add a set-up line that loads it, such as "module load jupyterlab" or "conda activate my-env". Or install it in a terminal: "pip install --user jupyterlab".',
  ],
  [/port \d+ is in use on this node/, 'Its port was taken.', 'Start it again, and it gets another.'],
  [
    /No module named|ImportError|bad interpreter/,
    'Its Python environment is incomplete.',
    'Check that the set-up activates the right one, and install what the log names there.',
  ],
  [
    /No space left|quota exceeded|Read-only file system/i,
    'It could not write its files.',
    'Make room in your home folder, or add a set-up line that sets JUPYTER_RUNTIME_DIR to another.',
  ],
  [
    /Unrecognized (alias|flag).*sock/,
    'This JupyterLab is too old to listen on a private socket.',
    'Upgrade it: "pip install --user --upgrade jupyterlab".',
  ],
  [
    /Unable to locate a modulefile|module\(s\) are unknown|EnvironmentNameNotFound|Could not find conda|(module|conda): (command )?not found/,
    'A set-up line failed.',
    'Check the name of the module or the environment.',
  ],
];

/** Why an interactive job has failed, and what to try. */
export function diagnose({ name, reason }: Pick<InteractiveJob, 'name' | 'reason'>, log: string): Problem {
  const [, message = `${name} has failed${reason ? `: ${reason}` : ''}.`, hint = 'Its log may say why.'] =
    CURES.find(([words]) => words.test(log)) ?? [];
  const output = log.trim().split('\n').slice(-LOG_LINES).join('\n');
  return { kind: 'failed', message, hint, ...(output && { output }) };
}
