import type { Duplex } from 'node:stream';
import ssh2, { type Client, type ServerHostKeyAlgorithm } from 'ssh2';
import { errorCode, JobdeckError, toProblem } from '../../../contract/common';
import type { SignIn } from '../sign-in';
import { CANCELLED, connectionError, SIGN_IN_SILENCE_SECONDS, signInError, type Keepalive } from '../transport';
import { Authenticator } from './authenticator';
import type { HostConfig } from './host-config';
import { verifyHostKey, type KnownKey } from './known-hosts';
import { unreachable } from './sockets';
import { onAuthFailure } from './ssh2-internals';

const HOST_KEY_ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

/** Types on file come first. Otherwise the server would show another of its keys, and that would look new. */
function preferKnown(known: KnownKey[]): ServerHostKeyAlgorithm[] {
  const rank = (algorithm: string): number => {
    const entries = known.filter(
      ({ marker, type }) => marker === null && type === algorithm.replace(/^rsa-.*/, 'ssh-rsa'),
    );
    return Math.max(0, ...entries.map(({ isPortless }) => (isPortless ? 1 : 2)));
  };
  return [...HOST_KEY_ALGORITHMS].sort((a, b) => rank(b) - rank(a));
}

export interface SignedInClient {
  client: Client;
  closed: Promise<string>;
  close(cause: string): void;
}

/** Signs in to one host over an open byte stream. */
export function signInOver(
  socket: Duplex,
  host: HostConfig,
  known: KnownKey[],
  signIn: SignIn,
  keepalive: Keepalive,
): Promise<SignedInClient> {
  return new Promise((resolve, reject) => {
    const client = new ssh2.Client();
    let trustedKey: Buffer | null = null;
    let silentSeconds = 0;
    let reportClosed: (cause: string) => void;
    const closed = new Promise<string>((settle) => (reportClosed = settle));

    // Only destroying the socket ends a connection whose other side is frozen.
    const abort = (error: unknown): void => {
      clearInterval(watchdog);
      reject(error instanceof Error ? error : new Error(String(error)));
      reportClosed(toProblem(error).message);
      socket.destroy();
    };
    const authenticator = new Authenticator(host, signIn, abort);
    // ssh2's own time limit would keep running while the user types.
    const watchdog = setInterval(() => {
      silentSeconds = signIn.waitingForUser ? 0 : silentSeconds + 1;
      if (silentSeconds < (trustedKey ? SIGN_IN_SILENCE_SECONDS : host.connectTimeoutSeconds)) return;
      abort(unreachable(host, 'ETIMEDOUT'));
    }, 1000);

    let ready = false;
    const onLoss = (error: Error & { level?: string }): void => {
      if (ready) abort(new Error(error.level === 'client-timeout' ? 'the server stopped answering' : error.message));
      else if (error instanceof JobdeckError && !trustedKey) abort(error);
      else if (/too many authentication failures/i.test(error.message)) abort(authenticator.refusal());
      else if (signIn.waitingForUser) abort(signInError(`${host.hostName} stopped waiting for your answer.`));
      else if (trustedKey) abort(connectionError(`${host.hostName} hung up during the sign-in: ${error.message}.`));
      else abort(unreachable(host, errorCode(error), error.message));
    };
    // A key that was passed over is reported as an agent's error, and the sign-in goes on.
    client.on('error', (error) => error.level !== 'agent' && onLoss(error));
    client.on('close', () => onLoss(new Error('the server closed the connection')));
    client.on('banner', (text) => (signIn.banner += text));
    client.on('change password', () => {
      abort(signInError(`The password of ${authenticator.account} has expired.`, 'Change it with ssh in a terminal.'));
    });
    client.on('ready', () => {
      ready = true;
      signIn.passHost();
      clearInterval(watchdog);
      resolve({ client, closed, close: (cause) => abort(new Error(cause)) });
    });
    const cancel = (): void => abort(signInError(CANCELLED));
    signIn.signal.addEventListener('abort', cancel, { once: true });
    if (signIn.signal.aborted) return cancel();

    client.connect({
      sock: socket,
      username: host.user,
      readyTimeout: 0,
      keepaliveInterval: keepalive.seconds * 1000,
      keepaliveCountMax: keepalive.count,
      algorithms: { serverHostKey: preferKnown(known) },
      // The callback form: ssh2 takes a returned promise for "yes".
      hostVerifier: (key: Buffer, accept: (valid: boolean) => void) => {
        if (trustedKey) return accept(trustedKey.equals(key));
        verifyHostKey(key, known, host, signIn).then(() => {
          trustedKey = key;
          signIn.reportStep(`Signing in as ${authenticator.account}`);
          accept(true);
        }, abort);
      },
      authHandler: (_staleMethods, _stalePartial, proceed) => {
        authenticator.next().then(proceed).catch(abort);
      },
    });
    onAuthFailure(client, (methodsLeft, partialSuccess) => authenticator.hear(methodsLeft, partialSuccess));
  });
}
