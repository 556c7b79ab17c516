import type { Problem } from '../../contract/common';

/** `ssh` takes a port as an option. */
const sshArguments = (worker: string): string => worker.replace(/^(.*):(\d+)$/, '-p $2 $1');

function remedyFor(errors: string, target: string, head: string): string {
  if (/IDENTIFICATION HAS CHANGED/.test(errors))
    return `Its host key has changed. If that is as it should be, remove the old one from ~/.ssh/known_hosts on ${head}.`;
  if (/Host key verification failed/.test(errors))
    return `On ${head}, run "ssh ${target}" once and accept its host key.`;
  if (/Permission denied \(|Too many authentication/.test(errors))
    return `It must let ${head} in without a prompt. On ${head}, run "ssh-keygen" if you have no key, and then "ssh-copy-id ${target}". A key with a passphrase needs an agent on ${head} itself.`;
  if (/Could not resolve/.test(errors))
    return `The name is looked up on ${head}. Give one that is known there, or add it to ~/.ssh/config there.`;
  if (/ssh: (command )?not found/.test(errors)) return `Install the OpenSSH client on ${head}.`;
  if (/No space left|quota|Read-only|Permission denied/i.test(errors)) return 'It must be able to write to ~/.jobdeck.';
  return `Check that it is switched on, and that "ssh ${target} true" works on ${head}.`;
}

/** `errors` is what ssh printed. */
export function unreachable(worker: string, errors: string[], head: string): Problem {
  const cause = errors.findLast((line) => line.trim() !== '')?.trim() ?? 'The connection was closed';
  const output = errors.join('\n');
  return {
    kind: 'failed',
    message: `${head} cannot reach ${worker}: ${cause.replace(/^ssh: |\.$/g, '')}.`,
    hint: remedyFor(output, sshArguments(worker), head),
    command: `ssh -o BatchMode=yes ${sshArguments(worker)} true`,
    output,
  };
}

export const faulty = (worker: string, fault: string): Problem => ({
  kind: 'failed',
  message: `${worker} takes no new runs for now. ${fault.trim().replace(/[:.]$/, '')}.`,
  hint: 'Look for a full disk, on it or on the head. It is tried again after a minute.',
});

const TOOL_USES = {
  perl: 'GNU parallel needs it to start runs there',
  rsync: 'It copies runs to and from a worker that does not see the work folder',
};

export const lacksTool = (machine: string, tool: keyof typeof TOOL_USES): Problem => ({
  kind: 'failed',
  message: `${tool} is not on the PATH of ${machine}. ${TOOL_USES[tool]}.`,
  hint: `Install it there: "apt install ${tool}" or "dnf install ${tool}", or without admin rights "conda install -c conda-forge ${tool}".`,
});

export const lacksParallel = (head: string): Problem => ({
  kind: 'failed',
  message: `GNU parallel, which hands runs to workers, is not on the PATH of ${head}.`,
  hint: 'Install it there: "apt install parallel", "dnf install parallel" or "brew install parallel", or without admin rights "conda install -c conda-forge parallel". The workers do not need it.',
});

export const parallelFailed = (head: string, words: string): Problem => ({
  kind: 'failed',
  message: `GNU parallel has stopped on ${head}. ${words.trim()}`,
  hint: 'It is started again within seconds.',
});
