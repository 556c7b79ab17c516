import { Duplex } from 'node:stream';
import ssh2, { type ClientCallback } from 'ssh2';
import { failure } from '../../../contract/common';
import type { Process } from '../program';
import { keepWindowOpen } from './ssh2-internals';

/** On the server's own machine. */
export type TunnelTarget = { port: number } | { socket: string } | { command: string };

export interface Tunnel {
  connect(target: TunnelTarget): Promise<Duplex>;
  close(): void;
}

/** Signs in to an sshd that we have started ourselves, on its standard input and output. So its key needs no check. */
export function openTunnel(server: Process, username: string, privateKey: string): Promise<Tunnel> {
  const client = new ssh2.Client();
  const sock = new Duplex({
    read: () => server.output.resume(),
    write: (bytes: Buffer, _encoding, done) => done(void server.input.write(bytes)),
    destroy: (error, done) => {
      server.close();
      done(error);
    },
  });
  let errors = '';
  server.output.on('data', (bytes: Buffer) => sock.push(bytes) || server.output.pause());
  server.errors?.on('data', (bytes: Buffer) => (errors = (errors + bytes.toString()).slice(-500))).resume();
  void server.ended.then(() => sock.destroy());

  const connect = (target: TunnelTarget): Promise<Duplex> =>
    new Promise((resolve, reject) => {
      const take: ClientCallback = (error, channel) => {
        if (error) return reject(error);
        // Only a command has one, and a channel whose stderr is not read never closes.
        if ('command' in target) channel.stderr.resume();
        keepWindowOpen(channel.pause());
        resolve(channel);
      };
      if ('port' in target) client.forwardOut('127.0.0.1', 0, 'localhost', target.port, take);
      else if ('socket' in target) client.openssh_forwardOutStreamLocal(target.socket, take);
      else client.exec(target.command, take);
    });

  return new Promise((resolve, reject) => {
    const fail = (cause: string): void => {
      reject(failure(`The sshd in the job did not let Jobdeck in: ${errors.trim() || cause}`));
      sock.destroy();
    };
    client.on('error', ({ message }) => fail(message)).on('close', () => fail('it has ended'));
    client.on('ready', () => resolve({ connect, close: () => sock.destroy() }));
    client.connect({ sock, username, privateKey, readyTimeout: 60_000 });
  });
}
