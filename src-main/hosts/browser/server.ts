import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import { z } from 'zod';
import type { Bridge } from '../../contract/api/bridge';
import { answerCall, type CoreMessage } from '../../contract/api/messages';
import { errorCode, failure } from '../../contract/common';
import { rendererFile } from '../renderer-files';

/** Any port will do, since an SSH tunnel may bring the app to another one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const callSchema = z.object({ id: z.number(), name: z.string(), input: z.unknown() });

export interface BrowserHost {
  url: string;
  close(): void;
}

/**
 * The path of a request below the token, or null if the request is refused. Other users of this machine can reach
 * loopback, and so can any web page. The token is in the path, since a cookie would be shared with every other port.
 */
function admit(request: IncomingMessage, token: string): string | null {
  const { host = '', origin } = request.headers;
  if (!LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`)) return null;
  const [, given = '', path = ''] = /^\/([^/]*)\/([^?]*)/.exec(request.url ?? '') ?? [];
  const [offered, expected] = [Buffer.from(given), Buffer.from(token)];
  return offered.length === expected.length && timingSafeEqual(offered, expected) ? path : null;
}

function relay(socket: WebSocket, core: Bridge): void {
  const send = (message: CoreMessage): void => socket.send(JSON.stringify(message));
  socket.on(
    'close',
    core.subscribe((event) => send({ event })),
  );
  socket.on('error', () => socket.terminate());
  socket.on('message', (data: Buffer) => {
    try {
      void answerCall(core, callSchema.parse(JSON.parse(data.toString()))).then(send);
    } catch {
      socket.close(1007, 'Not a call');
    }
  });
}

/** Serves the renderer on loopback, with a WebSocket to the core. Port 0 takes a free one. */
export async function serve(core: Bridge, rendererFolder: string, port: number): Promise<BrowserHost> {
  const token = randomBytes(24).toString('hex');
  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer((request, response) => {
    const refuse = (status: number, text: string): void =>
      void response.writeHead(status, { 'Content-Type': 'text/plain' }).end(text);
    const path = admit(request, token);
    if (path === null) return refuse(403, 'Open the address that "jobdeck serve" printed, token included.\n');
    void rendererFile(rendererFolder, path, `ws://${request.headers.host ?? ''}`).then((file) => {
      if (file) response.writeHead(200, file.headers).end(file.body);
      else refuse(404, 'Not found.\n');
    });
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (admit(request, token) === 'socket')
      sockets.handleUpgrade(request, socket, head, (client) => relay(client, core));
    else socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
  });

  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const causes: Record<string, string> = { EADDRINUSE: 'is in use', EACCES: 'is reserved' };
    const cause = causes[errorCode(error) ?? ''];
    throw cause ? failure(`Port ${port} ${cause}.`, { hint: 'Choose another with --port, or leave it out.' }) : error;
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`,
    close() {
      for (const client of sockets.clients) client.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
