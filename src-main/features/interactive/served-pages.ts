import type { Subject } from '../../contract/api/call';
import { withoutEscapes } from '../../contract/common';
import type { ServedPage } from '../../contract/interactive';
import type { Inspector } from '../details/inspector';

const READ_BYTES = 64 * 1024;
const ADDRESS = /\bhttp:\/\/(\[::1?\]|[\w.-]+):(\d{2,5})(\/[^\s"'<>)\]]*)?/g;
const LOOPBACK = ['localhost', '127.0.0.1', '0.0.0.0', '[::]', '[::1]'];

/** For each port of the job's own node that the text names, its latest address. */
export function pagesIn(text: string, [node = '']: string[]): ServedPage[] {
  const isOwn = (host: string): boolean => LOOPBACK.includes(host) || host.split('.')[0] === node.split('.')[0];
  const pages = [...withoutEscapes(text).matchAll(ADDRESS)].flatMap(([, host = '', port, path = '/']) =>
    isOwn(host) && Number(port) <= 65535 ? { port: Number(port), path: path.replace(/(?<=.)[.,;:]$/, '') } : [],
  );
  return [...new Map(pages.map((page) => [page.port, page])).values()].slice(0, 4);
}

/** Looks at the start and the end of both logs. */
export async function findServedPages(inspector: Inspector, subject: Subject, nodes: string[]): Promise<ServedPage[]> {
  let text = '';
  for (const stream of ['stdout', 'stderr'] as const) {
    const start = await inspector.readLog(subject, stream, 0, READ_BYTES);
    const end = start.end < start.size ? await inspector.readLog(subject, stream, undefined, READ_BYTES) : null;
    text += `${start.text}\n${end?.text ?? ''}\n`;
  }
  return pagesIn(text, nodes);
}
