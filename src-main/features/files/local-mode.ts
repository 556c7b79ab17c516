import type { Stats } from 'node:fs';
import { open } from 'node:fs/promises';

async function isProgram(path: string): Promise<boolean> {
  if (/\.(ba)?sh$/i.test(path)) return true;
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
  return ['#!', '\x7fELF'].some((magic) => buffer.toString('latin1').startsWith(magic));
}

/** The permission bits to upload a file or folder with. Windows has no executable bit, so there the content decides. */
export async function modeOf(path: string, info: Stats): Promise<number> {
  const lacksBit = process.platform === 'win32' && (info.isDirectory() || (await isProgram(path).catch(() => false)));
  return (info.mode & 0o777) | (lacksBit ? 0o111 : 0);
}
