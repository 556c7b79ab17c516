import type { Client } from 'ssh2';
import { constants } from 'node:os';
import { TERMINAL_TYPE } from '../local-process';
import { noSessionLeft, type Spawn } from '../program';
import type { SignIn } from '../sign-in';
import { connectionError, type Channel, type Keepalive, type Transport } from '../transport';
import { hasSshProxy, type HostConfig, type Route } from './host-config';
import { readKnownKeys } from './known-hosts';
import { directSocket, forwardedSocket, proxyCommandSocket } from './sockets';
import { failureFrom } from './openssh-messages';
import { signInOver, type SignedInClient } from './ssh2-client';
import { keepWindowOpen } from './ssh2-internals';

function openChannel(client: Client): Promise<Channel> {
  return new Promise((resolve, reject) => {
    // The one command that the login shell sees, so that its syntax never matters.
    client.exec('sh', (error, stream) => {
      if (error) return reject(connectionError(`The server refused to start a shell: ${error.message}.`));
      // A channel whose stderr is not read never closes.
      stream.stderr.resume();
      keepWindowOpen(stream);
      resolve({ input: stream, output: stream, close: () => stream.close() });
    });
  });
}

const spawnOver =
  (client: Client): Spawn =>
  (commandLine, terminal) =>
    new Promise((resolve, reject) => {
      const pty = terminal && { cols: terminal.columns, rows: terminal.rows, term: TERMINAL_TYPE };
      client.exec(commandLine, { pty }, (error, stream) => {
        if (error)
          return reject('reason' in error ? noSessionLeft() : connectionError(`The server refused: ${error.message}.`));
        // A terminal must not get far ahead of its reader, since all channels share the link.
        if (terminal) stream.stderr.resume();
        // Paused, since its first words may come with the server's consent, before anyone listens.
        else keepWindowOpen(stream.pause());
        const ended = new Promise<number | null>((settle) => {
          stream.on('exit', (status: number | null, signal?: NodeJS.Signals) =>
            settle(status ?? 128 + (signal ? constants.signals[signal] : 0)),
          );
          stream.on('close', () => settle(null));
        });
        resolve({
          ...{ input: stream, output: stream, errors: terminal ? null : stream.stderr, ended },
          resize: ({ rows, columns }) => void (terminal && stream.setWindow(rows, columns, 0, 0)),
          close: () => stream.resume().close(),
        });
      });
    });

/** Connects with ssh2 through each host of `route` in turn; the last is the cluster. */
export async function connectWithSsh2(route: Route, signIn: SignIn, keepalive: Keepalive): Promise<Transport> {
  const hops: SignedInClient[] = [];
  const reach = async (host: HostConfig): Promise<SignedInClient> => {
    signIn.reportStep(`Reaching ${host.hostName}`);
    const known = await readKnownKeys(host);
    // Before the socket, since a ProxyCommand can wait for a push too.
    signIn.startClock();
    const gate = hops.at(-1)?.client;
    const socket = gate
      ? await forwardedSocket(gate, host)
      : host.proxyCommand === null
        ? directSocket(host)
        : proxyCommandSocket(host.proxyCommand, (stderr) =>
            hasSshProxy(host) ? failureFrom(stderr, host, false) : null,
          );
    const hop = await signInOver(socket, host, known, signIn, keepalive);
    hops.push(hop);
    return hop;
  };

  let last = await reach(route[0]);
  for (const host of route.slice(1)) last = await reach(host);
  const close = (): void => hops.forEach((hop) => hop.close('it was closed'));
  const closed = Promise.race(hops.map((hop) => hop.closed));
  void closed.then(close);
  return { open: () => openChannel(last.client), spawn: spawnOver(last.client), closed, close };
}
