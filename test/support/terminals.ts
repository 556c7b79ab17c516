import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { withoutEscapes } from '../../src-main/contract/common';
import type { Place } from '../../src-main/contract/interactive';
import type { openApp } from './fixtures';

type Opened = Pick<Awaited<ReturnType<typeof openApp>>, 'api' | 'app'>;

/** A terminal as the window drives it. It keeps up with the output until `confirms` is switched off. */
export async function openTerminal({ api, app }: Opened, place: Place, more = {}) {
  const { id } = await api.openTerminal({ place, ...more });
  const seen = { text: '', end: 0, confirms: true };
  app.subscribe((event) => {
    if (event.type !== 'terminal-output' || event.id !== id) return;
    [seen.text, seen.end] = [(seen.text + event.text).slice(-20_000), event.end];
    if (seen.confirms) api.confirmTerminal({ id, end: event.end }).catch(() => {});
  });
  await api.resizeTerminal({ id, size: { columns: 100, rows: 30 } });
  const status = async () => (await api.listTerminals({})).find((terminal) => terminal.id === id)!;
  await expect.poll(async () => (await status()).state, { interval: 100 }).not.toBe('opening');
  const screen = () => withoutEscapes(seen.text).replaceAll('\r', '');
  const type = (text: string) => api.writeTerminal({ id, text });
  const shows = (text: string | RegExp) => expect.poll(screen, { interval: 100 }).toMatch(text);
  return { id, seen, status, screen, type, shows };
}

export function run(program: string, args: string[], options = {}) {
  return new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(program, args, options, (_error, stdout, stderr) =>
      resolve({ status: child.exitCode!, stdout, stderr }),
    );
    child.stdin!.end();
  });
}

/** Runs a cell in a new kernel of the Jupyter server at this address, and gives what it prints. */
export async function runCell(address: string, code: string) {
  const { host, search } = new URL(address);
  const kernel = await (await fetch(`http://${host}/api/kernels${search}`, { method: 'POST' })).json();
  const socket = new WebSocket(`ws://${host}/api/kernels/${kernel.id}/channels${search}`);
  await once(socket, 'open');
  const header = { msg_id: 'cell', msg_type: 'execute_request', session: 'test', version: '5.3' };
  socket.send(
    JSON.stringify({ header, parent_header: {}, metadata: {}, channel: 'shell', content: { code, silent: false } }),
  );
  return new Promise<string>((resolve) =>
    socket.on('message', (data) => {
      const { msg_type: type, content } = JSON.parse(String(data));
      if (type !== 'stream' && type !== 'error') return;
      resolve(content.text ?? content.evalue);
      socket.close();
    }),
  );
}
