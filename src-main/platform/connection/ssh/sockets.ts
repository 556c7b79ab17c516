import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import type { Client } from 'ssh2';
import type { JobdeckError } from '../../../contract/common';
import { connectionError } from '../transport';
import type { HostConfig } from './host-config';

/** Node gives up on an address after 250 ms, which is less than the way to another continent can take. */
const PER_ADDRESS_MS = 4000;

/** Words a failure to connect, from its system error code. */
export function unreachable(host: Pick<HostConfig, 'hostName' | 'port'>, code?: string, cause = ''): JobdeckError {
  const where = `${host.hostName} port ${host.port}`;
  switch (code) {
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return connectionError(
        `The host name "${host.hostName}" could not be resolved.`,
        'Check its spelling, and whether this site needs a VPN.',
      );
    case 'ECONNREFUSED':
      return connectionError(`${where} refused the connection.`, 'Check the port, and that the cluster is up.');
    case 'ETIMEDOUT':
      return connectionError(
        `${where} did not answer in time.`,
        'Check your network, and whether this site needs a VPN.',
      );
    default:
      return connectionError(`${where} cannot be reached: ${cause.replace(/\.$/, '')}.`);
  }
}

/** ssh2 leaves Nagle's algorithm on, which adds 40 ms to each command, so it gets a socket of ours. */
export function directSocket(host: HostConfig): Duplex {
  const { hostName, port, ipVersion: family } = host;
  return connect({
    host: hostName,
    port,
    family,
    noDelay: true,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: PER_ADDRESS_MS,
  });
}

export function proxyCommandSocket(command: string, explain: (stderr: string) => Error | null): Duplex {
  const child = spawn(process.platform === 'win32' ? command : `exec ${command}`, { shell: true, windowsHide: true });
  let stderr = '';
  const socket = new Duplex({
    read: () => child.stdout.resume(),
    write: (chunk: Buffer, _encoding, done) => child.stdin.write(chunk, () => done()),
    destroy: (error, done) => {
      child.kill();
      done(error);
    },
  });
  child.stdin.on('error', () => undefined);
  child.stdout.on('data', (chunk: Buffer) => socket.push(chunk) || child.stdout.pause());
  child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-500)));
  child.on('error', (error) => socket.destroy(error));
  child.on('close', (status) =>
    socket.destroy(
      explain(stderr) ?? new Error(`its ProxyCommand ended (${stderr.trim() || `status ${String(status)}`})`),
    ),
  );
  return socket;
}

export function forwardedSocket(gate: Client, host: HostConfig): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    gate.forwardOut('127.0.0.1', 0, host.hostName, host.port, (error, stream) => {
      if (!error) return resolve(stream);
      const cause = error.message.replace(/^.*Channel open failure: /, '') || 'forwarding is not allowed';
      reject(connectionError(`The jump host cannot reach ${host.hostName} port ${host.port}: ${cause}.`));
    });
  });
}
