import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

export interface RendererFile {
  body: Buffer;
  headers: Record<string, string>;
}

/**
 * A file of the built renderer under a strict CSP, for whichever host serves it; null if there is none.
 * The nonce admits the style sheets that the script editor and the terminal make.
 */
export async function rendererFile(
  folder: string,
  path: string,
  connectSource = "'none'",
): Promise<RendererFile | null> {
  const name = path || 'index.html';
  const type = TYPES[extname(name)];
  if (!type || !/^(assets\/)?\w[\w.-]*$/.test(name)) return null;
  const content = await readFile(join(folder, name)).catch(() => null);
  if (!content) return null;
  const nonce = randomBytes(16).toString('base64');
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "font-src 'self'",
    "img-src 'self' data:",
    `connect-src ${connectSource}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  return {
    body: name === 'index.html' ? Buffer.from(content.toString().replace('STYLE_NONCE', nonce)) : content,
    headers: {
      'Content-Type': type,
      'Content-Security-Policy': policy.join('; '),
      'X-Content-Type-Options': 'nosniff',
      'Referrer-Policy': 'no-referrer',
      'Cache-Control': 'no-store',
    },
  };
}
