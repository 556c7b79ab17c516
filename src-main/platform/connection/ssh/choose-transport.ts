import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { hasSshProxy, type HostConfig } from './host-config';
import { readKnownKeys } from './known-hosts';

/** The output of a program, or null if it fails or is missing. */
function outputOf(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string | null> {
  const options = { timeout: 5000, windowsHide: true, env: { ...process.env, ...env } };
  return promisify(execFile)(program, args, options).then(
    ({ stdout }) => stdout,
    () => null,
  );
}

/** Whether a master connection of the user's own is up for these arguments. */
export async function hasLiveMaster(sshArguments: string[]): Promise<boolean> {
  return (await outputOf('ssh', ['-O', 'check', ...sshArguments])) !== null;
}

/** The type and cipher of a key in OpenSSH's format are readable near its start. */
function keyFileNeed(text: string): string | null {
  if (/BEGIN (ENCRYPTED )?PRIVATE KEY/.test(text)) return 'a PKCS#8 key';
  const start = Buffer.from(/BEGIN OPENSSH PRIVATE KEY-+([^-]+)/.exec(text)?.[1] ?? '', 'base64').toString(
    'latin1',
    0,
    200,
  );
  if (/sk-(ssh-ed25519|ecdsa)/.test(start)) return 'a FIDO key';
  return start.includes('chacha20-poly1305') ? 'a key encrypted with ChaCha20' : null;
}

async function agentNeed({ agents: [agent], identitiesOnly }: HostConfig): Promise<string | null> {
  if (agent === undefined || identitiesOnly) return null;
  const listing = (await outputOf('ssh-add', ['-L'], { SSH_AUTH_SOCK: agent })) ?? '';
  if (/^\S+-cert-v01@openssh.com /m.test(listing)) return 'a certificate';
  return /^sk-/m.test(listing) ? 'a FIDO key' : null;
}

/** What signing in to this host involves that only the system's `ssh` can do; null if ssh2 will do. */
export async function needOfOpenSsh(host: HostConfig): Promise<string | null> {
  const certificates = [...host.certificateFiles, ...host.identityFiles.map((file) => `${file}-cert.pub`)];
  if (certificates.some((file) => existsSync(file))) return 'a certificate';
  if (host.usesKnownHostsCommand) return 'a KnownHostsCommand';
  if (host.usesRevocationList) return 'RevokedHostKeys';
  // Only there can the inner ssh ask anything.
  if (hasSshProxy(host) && process.platform !== 'win32') return 'a ProxyCommand with ssh';
  if (host.usesSmartCard) return 'a smart card';
  for (const file of host.identityFiles) {
    const need = keyFileNeed(await readFile(file, 'utf8').catch(() => ''));
    if (need) return need;
  }
  if ((await readKnownKeys(host)).some(({ marker }) => marker === '@cert-authority')) return 'a host certificate';
  // Many systems switch GSSAPI on for everyone, so it counts only with a ticket.
  if (host.usesKerberos && (await outputOf('klist', ['-s'])) !== null) return 'Kerberos';
  return agentNeed(host);
}
