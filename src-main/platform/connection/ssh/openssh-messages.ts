// What the system's ssh says, and what it means. It marks neither the kind of a prompt nor that of a failure.
import type { JobdeckError } from '../../../contract/common';
import type { SignIn } from '../sign-in';
import { connectionError, signInError } from '../transport';
import { hasSshProxy, type HostConfig } from './host-config';
import { changedKeyHint } from './known-hosts';
import { unreachable } from './sockets';

/** ssh's own remarks, as opposed to a server's banner. */
export const CHATTER =
  /^(Authenticated |Permission denied|Warning: Permanently added|Transferred:|Bytes per second|User presence confirmed|Learned new hostkey|Accepted updated hostkeys).*\n?/gm;

/** Gets the answer to one prompt of ssh. */
export async function answerPrompt(prompt: string, target: HostConfig, signIn: SignIn): Promise<string> {
  const [, host, keyType = '', fingerprint = ''] =
    /authenticity of host '([^' ]+)[^]*?\n(\S+) key fingerprint is:? (SHA256:[\w+/]+)/.exec(prompt) ?? [];
  if (host !== undefined) {
    await signIn.confirmHostKey({ host, keyType, fingerprint, file: target.knownHostsFiles[0] ?? 'known_hosts' });
    return 'yes';
  }
  const keyFile = /^Enter passphrase for (?:key )?'(.*)': $/.exec(prompt)?.[1];
  if (keyFile !== undefined) return signIn.passphrase(keyFile);

  const [, owner] = /^(\S+@\S+)'s password: $/.exec(prompt) ?? [];
  const [, asker, words = prompt] = /^\((\S+@\S+)\) ([^]*)$/.exec(prompt) ?? [];
  const account = owner ?? asker ?? `${target.user}@${target.hostName}`;
  const [answer = ''] = await signIn.challenge(account, [], [{ label: owner ? 'Password:' : words, echo: false }]);
  return answer;
}

/** Why ssh ended before it had signed in. */
export function failureFrom(stderr: string, target: HostConfig, typedSomething: boolean): JobdeckError {
  const lines = stderr
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const line = (pattern: RegExp): string | undefined => lines.filter((each) => pattern.test(each)).at(-1);
  const fingerprint = /SHA256:[\w+/]+/.exec(stderr)?.[0] ?? 'another key';
  if (line(/REVOKED HOST KEY|is marked as revoked|revoked by file/)) {
    return signInError(
      `The host key of ${target.hostKeyName} is revoked.`,
      'Do not sign in. Tell the admins of this cluster.',
    );
  }
  const unreadable = line(/Error checking host key .* in revoked keys file/);
  if (unreadable) return signInError(`${unreadable}.`, 'Correct RevokedHostKeys in your SSH config.');
  if (line(/HOST IDENTIFICATION HAS CHANGED/)) {
    const name = /Host key for (\S+) has changed/.exec(stderr)?.[1] ?? target.hostKeyName;
    const file = /Offending \S+ key in (.*):\d+/.exec(stderr)?.[1] ?? '~/.ssh/known_hosts';
    return signInError(
      `The host key of ${name} has changed, so Jobdeck refused to connect. It is now ${fingerprint}.`,
      changedKeyHint(name, file),
    );
  }
  if (line(/Host key verification failed/))
    return signInError(line(/host key is known/) ?? 'The host key was not accepted.');

  const denial = line(/Permission denied \(|Too many authentication failures/);
  if (denial) {
    const account = /^(\S+@\S+): /.exec(denial)?.[1] ?? `${target.user}@${target.hostName}`;
    const keys = target.identityFiles.length <= 3 ? target.identityFiles.join(', ') : 'your keys';
    const message = typedSomething
      ? `${account} did not accept the password or code.`
      : `Permission denied for ${account}: it did not accept ${keys}.`;
    return signInError(message, `ssh said: ${denial}`);
  }
  if (typedSomething && line(/Connection (closed|reset)|Broken pipe/)) {
    return connectionError(
      `${target.hostName} hung up during the sign-in.`,
      'It may have stopped waiting for your answer.',
    );
  }
  const unknownName = /Could not resolve hostname ([^\s:]+)/.exec(stderr)?.[1];
  if (unknownName !== undefined) return unreachable({ ...target, hostName: unknownName }, 'ENOTFOUND');
  const [, hostName, port, cause = ''] = /connect to host (\S+) port (\d+): (.*)/.exec(stderr) ?? [];
  if (hostName !== undefined) {
    const code = /refused/.test(cause) ? 'ECONNREFUSED' : /timed out/.test(cause) ? 'ETIMEDOUT' : undefined;
    return unreachable({ hostName, port: Number(port) }, code, cause.trim());
  }
  const message = `ssh could not connect to ${target.hostName}: ${line(/open failed|not found|No such file/) ?? lines.at(-1) ?? 'it gave no reason'}`;
  // A quiet inner ssh may have been refused, and trying again could get the account locked.
  return hasSshProxy(target) && !line(/open failed|timed out/) ? signInError(message) : connectionError(message);
}
