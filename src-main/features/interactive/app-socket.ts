// Lets the ProxyCommand of an SSH entry use the connection of the open app. The socket is in a private folder.
import { once } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { z } from 'zod';
import { jobId } from '../../contract/api/call';
import { join } from './loopback';
import { sshFiles } from './ssh-keys';
import type { JobAddress } from './tunnels';

const requestSchema = z.object({ cluster: z.string(), job: jobId });

/** Null where there can be none. A longer path would be cut short without a word. */
function socketIn(home: string): string | null {
  const { socket } = sshFiles(home);
  return process.platform === 'win32' || Buffer.byteLength(socket) > 100 ? null : socket;
}

/** Gives the way to stop. Without a socket, each ProxyCommand signs in for itself. */
export async function serveSshToJobs(
  home: string,
  open: (address: JobAddress) => Promise<Duplex>,
): Promise<() => void> {
  const path = socketIn(home);
  if (path === null) return () => undefined;
  const sockets = new Set<Socket>();
  async function serve(socket: Socket): Promise<void> {
    sockets.add(socket.on('error', () => undefined).on('close', () => sockets.delete(socket)));
    const [request] = (await once(socket, 'data')) as [Buffer];
    join(socket.pause(), await open(requestSchema.parse(JSON.parse(request.toString()))));
  }
  const server = createServer({ allowHalfOpen: true }, (socket) => void serve(socket).catch(() => socket.destroy()));
  await mkdir(sshFiles(home).folder, { recursive: true, mode: 0o700 });
  await rm(path, { force: true });
  await once(server.listen(path).unref(), 'listening');
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}

/** The job's SSH server by way of the open app; null if there is none, or it cannot get there. */
export function reachThroughApp(home: string, address: JobAddress): Promise<Duplex | null> {
  return new Promise((resolve) => {
    const path = socketIn(home);
    if (path === null) return resolve(null);
    const socket = connect(path);
    socket.on('error', () => resolve(null)).on('close', () => resolve(null));
    // The server speaks first.
    socket.once('data', (greeting: Buffer) => {
      socket.pause().unshift(greeting);
      resolve(socket);
    });
    socket.write(JSON.stringify(address));
  });
}
