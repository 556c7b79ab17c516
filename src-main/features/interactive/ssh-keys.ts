import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { replaceFile } from '../../platform/storage/replace-file';

/** The name under which the sshd in every job is known. */
export const HOST_KEY_ALIAS = 'jobdeck-job';

export const sshFiles = (home: string) => {
  const path = (name = ''): string => join(home, 'ssh', name);
  return {
    folder: path(),
    key: path('key'),
    hostKey: path('host_key'),
    knownHosts: path('known_hosts'),
    config: path('config'),
    socket: path('socket'),
  };
};

export interface KeyPair {
  private: string;
  public: string;
}

async function keyAt(path: string): Promise<KeyPair> {
  const { utils } = (await import('ssh2')).default;
  let text = await readFile(path, 'utf8').catch(() => '');
  const wasSaved = text;
  // One in 256 of the keys that ssh2 makes cannot be read back.
  for (let key = utils.parseKey(text); ; key = utils.parseKey((text = utils.generateKeyPairSync('ed25519').private))) {
    if (key instanceof Error) continue;
    if (text !== wasSaved) await replaceFile(path, text);
    return { private: text, public: `${key.type} ${key.getPublicSSH().toString('base64')}` };
  }
}

/** The keys of this computer and of the sshd that it starts in jobs. They open nothing else, and are made on first use. */
export async function jobKeys(home: string): Promise<{ own: KeyPair; host: KeyPair }> {
  const files = sshFiles(home);
  await mkdir(files.folder, { recursive: true, mode: 0o700 });
  const release = await lock(files.key, { realpath: false, retries: { retries: 60, factor: 1, minTimeout: 200 } });
  try {
    const [own, host] = [await keyAt(files.key), await keyAt(files.hostKey)];
    await replaceFile(files.knownHosts, `${HOST_KEY_ALIAS} ${host.public}\n`);
    return { own, host };
  } finally {
    await release();
  }
}
