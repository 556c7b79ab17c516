import { appendFileSync } from 'node:fs';
import { appendFile, mkdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { oneLine } from '../../contract/common';
import { renameWithRetries } from './rename';

const MOST_BYTES = 2 ** 20;
const LONGEST_LINE = 2000;

/** A safety net, since what a cluster prints in an error is not ours to know. */
const withoutSecrets = (text: string): string =>
  text
    .replace(/(\w*(?:password|passphrase|secret|token|key)\w*=)(?:"[^"]*"|'[^']*'|\S+)/gi, '$1…')
    .replace(/(:\/\/[^\s:/@]+:)[^\s@]+@/g, '$1…@');

const lineFor = (text: string): string =>
  `${new Date().toISOString()} ${withoutSecrets(oneLine(text)).slice(0, LONGEST_LINE)}\n`;

/** What went wrong, a line each. It keeps one older file, and a line that cannot be written is dropped. */
export class LogFile {
  readonly path: string;
  private readonly writes = pLimit(1);

  constructor(home: string) {
    this.path = join(home, 'logs', 'jobdeck.log');
  }

  write(text: string): void {
    const line = lineFor(text);
    this.writes(() => this.append(line)).catch(() => undefined);
  }

  writeNow(text: string): void {
    try {
      appendFileSync(this.path, lineFor(text));
    } catch {
      // There is nowhere left to say so.
    }
  }

  async tail(count: number): Promise<string[]> {
    await this.settled();
    return (await readFile(this.path, 'utf8').catch(() => '')).split('\n').filter(Boolean).slice(-count);
  }

  settled(): Promise<void> {
    return this.writes(() => undefined);
  }

  private async append(line: string): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    await appendFile(this.path, line, { mode: 0o600 });
    if ((await stat(this.path)).size > MOST_BYTES) await renameWithRetries(this.path, `${this.path}.1`);
  }
}
