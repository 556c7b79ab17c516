// Host entries with which the system's ssh, and so scp, rsync and VS Code, get into a job.
import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { defaultConfigFile } from '../../platform/connection/ssh/config-file';
import { replaceFile } from '../../platform/storage/replace-file';
import { slug } from '../../platform/storage/slug';
import { errorCode } from '../../contract/common';
import type { SshEntry } from '../../contract/interactive';
import { HOST_KEY_ALIAS, jobKeys, sshFiles } from './ssh-keys';

const quoted = (path: string): string => `"${path.replaceAll('\\', '/')}"`;
/** For the keywords that expand `%`. */
const pathWord = (path: string): string => quoted(path.replaceAll('%', '%%'));

/** `way` is the lines that say how to reach it. Others undo what a `Host *` of the user's could add. */
export async function sshEntry(
  home: string,
  clusterName: string,
  job: string,
  user: string,
  way: string[],
): Promise<SshEntry> {
  await jobKeys(home);
  const { key, knownHosts } = sshFiles(home);
  const host = `jobdeck-${slug(clusterName, 'cluster')}-${job.replace(/\W/g, '-')}`;
  const lines = [
    ...way,
    `User ${quoted(user)}`,
    `IdentityFile ${pathWord(key)}`,
    'IdentitiesOnly yes',
    `HostKeyAlias ${HOST_KEY_ALIAS}`,
    `UserKnownHostsFile ${pathWord(knownHosts)}`,
    'StrictHostKeyChecking yes',
    'CheckHostIP no',
    'ControlPath none',
  ];
  return { host, text: `Host ${host}\n${lines.map((line) => `  ${line}\n`).join('')}` };
}

const readUserConfig = (): Promise<Buffer> =>
  readFile(defaultConfigFile()).catch((error: unknown) =>
    errorCode(error) === 'ENOENT' ? Buffer.alloc(0) : Promise.reject(error as Error),
  );

/** Jobdeck's own SSH config. Its entries name ports of this process, and so go with it. */
export class SshEntryFile {
  private readonly entries = new Map<string, string>();
  private readonly path: string;

  constructor(home: string) {
    this.path = sshFiles(home).config;
  }

  async save({ host, text }: SshEntry): Promise<void> {
    this.entries.set(host, text);
    await this.write();
  }

  async clear(): Promise<void> {
    if (this.entries.size === 0) return;
    this.entries.clear();
    await this.write();
  }

  /** The line that the user's config needs, or null if it has it. */
  async missingLine(): Promise<string | null> {
    const line = `Include ${quoted(this.path)}`;
    return (await readUserConfig())
      .toString()
      .split('\n')
      .some((own) => own.trim() === line)
      ? null
      : line;
  }

  /** At the top, since below a Host line it would count for that host alone. */
  async include(): Promise<void> {
    const line = await this.missingLine();
    if (line === null) return;
    await mkdir(dirname(defaultConfigFile()), { recursive: true, mode: 0o700 });
    await replaceFile(defaultConfigFile(), Buffer.concat([Buffer.from(`${line}\n\n`), await readUserConfig()]));
  }

  private write(): Promise<void> {
    return replaceFile(
      this.path,
      ['# Written by Jobdeck, for as long as it is open.\n', ...this.entries.values()].join('\n'),
    );
  }
}
