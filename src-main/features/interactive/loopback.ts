import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { errorCode, failure } from '../../contract/common';

export interface Listener {
  port: number;
  close(): void;
}

/** Passes bytes both ways, and the end of each. */
export function join(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy()).pipe(to);
    // What `to` was given still has to go out.
    from.on('close', () => to.end().resume());
  }
}

/** Linux says whose a socket is. Root passes, since WSL relays the user's own browser as root. */
async function isFromAnotherAccount({ remotePort = 0, localPort = 0 }: Socket): Promise<boolean> {
  const hex = (port: number): string => port.toString(16).toUpperCase().padStart(4, '0');
  const row = new RegExp(`:${hex(remotePort)} \\w*0100007F:${hex(localPort)} (?:\\S+ +){4}(\\d+)`);
  for (const table of ['tcp', 'tcp6']) {
    const owner = row.exec(await readFile(`/proc/net/${table}`, 'latin1').catch(() => ''))?.[1];
    if (owner !== undefined) return ![0, process.getuid?.()].includes(Number(owner));
  }
  return false;
}

/** Joins each connection to 127.0.0.1 on this port with what `connect` gives. Port 0 takes a free one. */
export async function listenOnLoopback(port: number, connect: () => Promise<Duplex>): Promise<Listener> {
  const sockets = new Set<Socket>();
  async function serve(socket: Socket): Promise<void> {
    sockets.add(socket.on('error', () => undefined).on('close', () => sockets.delete(socket)));
    const far = (await isFromAnotherAccount(socket)) ? null : await connect().catch(() => null);
    if (far && !socket.destroyed) return join(socket, far);
    far?.end().resume();
    socket.destroy();
  }
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => void serve(socket));
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const cause = ({ EADDRINUSE: 'is in use', EACCES: 'is reserved' } as Record<string, string | undefined>)[
      errorCode(error) ?? ''
    ];
    throw cause
      ? failure(`Port ${port} ${cause} on this computer.`, { hint: 'Choose another, or leave it out.' })
      : error;
  }
  const close = (): void => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: (server.address() as AddressInfo).port, close };
}
