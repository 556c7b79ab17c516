import { createHash, createHmac, randomBytes } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { quote } from '../quote';
import type { SignIn } from '../sign-in';
import { signInError } from '../transport';
import { matchesPatterns } from './config-file';
import type { HostConfig } from './host-config';

export interface KnownKey {
  marker: string | null;
  type: string;
  key: Buffer;
  file: string;
  line: number;
  /** Set for one that names the host without its port. It can vouch for a key, but not against one. */
  isPortless: boolean;
}

function hashedName(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

function namesHost(hosts: string, name: string): boolean {
  if (!hosts.startsWith('|1|')) return matchesPatterns(name, hosts.split(','));
  return hosts === hashedName(name.toLowerCase(), Buffer.from(hosts.split('|')[2] ?? '', 'base64'));
}

/** The keys on file for a host. */
export async function readKnownKeys(host: Pick<HostConfig, 'hostKeyName' | 'knownHostsFiles'>): Promise<KnownKey[]> {
  const keys: KnownKey[] = [];
  const names = [...new Set([host.hostKeyName, host.hostKeyName.replace(/^\[(.*)\]:\d+$/, '$1')])];
  for (const file of host.knownHostsFiles) {
    const text = await readFile(file).then(legacyHookDecode, () => '');
    text.split('\n').forEach((line, index) => {
      const [, marker = null, hosts, type = '', key = ''] =
        /^\s*(?:(@\S+)\s+)?([^#\s]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
      const name = hosts && names.find((one) => namesHost(hosts, one));
      if (name)
        keys.push({
          marker,
          type,
          key: Buffer.from(key, 'base64'),
          file,
          line: index + 1,
          isPortless: name !== names[0],
        });
    });
  }
  return keys;
}

function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

async function addKey(file: string, host: HostConfig, type: string, key: Buffer): Promise<void> {
  const name = host.hashKnownHosts ? hashedName(host.hostKeyName.toLowerCase(), randomBytes(20)) : host.hostKeyName;
  const present = await readFile(file, 'utf8').catch(() => '');
  const separator = present === '' || present.endsWith('\n') ? '' : '\n';
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await appendFile(file, `${separator}${name} ${type} ${key.toString('base64')}\n`, { mode: 0o600 });
}

export function changedKeyHint(name: string, file: string): string {
  const command = `ssh-keygen -R ${quote(name)} -f ${quote(file)}`;
  return `Someone may be intercepting the connection. If the admins confirm the new key, remove the old one with: ${command}`;
}

/** Resolves only if the key is on file or the user accepts it. A changed or revoked key is refused outright. */
export async function verifyHostKey(key: Buffer, known: KnownKey[], host: HostConfig, signIn: SignIn): Promise<void> {
  const name = host.hostKeyName;
  const keyType = key.subarray(4, 4 + key.readUInt32BE(0)).toString();
  const fingerprint = fingerprintOf(key);
  const revoked = known.find((entry) => entry.marker === '@revoked' && entry.key.equals(key));
  if (revoked) {
    const message = `The host key of ${name} (${fingerprint}) is revoked in ${revoked.file}, line ${revoked.line}.`;
    throw signInError(message, 'Do not sign in. Tell the admins of this cluster.');
  }
  const plain = known.filter(({ marker }) => marker === null);
  const own = plain.filter(({ isPortless }) => !isPortless);
  if ((own.length > 0 ? own : plain).some((entry) => entry.key.equals(key))) return;
  // A key of another type is a change too, since an impostor chooses which types it offers.
  const old = own.find(({ type }) => type === keyType) ?? own[0];
  if (old) {
    throw signInError(
      `The host key of ${name} has changed, so Jobdeck refused to connect. It is now ${fingerprint}, but ` +
        `${old.file}, line ${old.line}, has ${fingerprintOf(old.key)}.`,
      changedKeyHint(name, old.file),
    );
  }
  const [file = ''] = host.knownHostsFiles;
  if (host.onNewHostKey === 'refuse') {
    throw signInError(
      `The host key of ${name} (${keyType} ${fingerprint}) is not known, and your SSH config accepts no new ones.`,
      `Add it to ${file}, or set StrictHostKeyChecking to "ask".`,
    );
  }
  if (host.onNewHostKey === 'ask') await signIn.confirmHostKey({ host: name, keyType, fingerprint, file });
  // As with ssh, a file that cannot be written only means being asked again.
  if (file !== 'none') await addKey(file, host, keyType, key).catch(() => undefined);
}
