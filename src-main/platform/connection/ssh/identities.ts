import { readFile } from 'node:fs/promises';
import ssh2, { type ParsedKey, type SigningRequestOptions } from 'ssh2';
import type { SignIn } from '../sign-in';
import { signInError } from '../transport';
import type { HostConfig } from './host-config';
import { Pageant } from './pageant';

const MAX_TRIES = 3;

/** A key that can be offered. Signing may ask for a passphrase, which so happens only for a key the server accepts. */
export interface Identity {
  name: string;
  publicKey: ParsedKey;
  /** Null passes over the key. */
  sign(data: Buffer, options: SigningRequestOptions): Promise<Buffer | null>;
}

function parse(data: Buffer | string, passphrase?: string): ParsedKey | null {
  const key: ParsedKey | Error | undefined = ssh2.utils.parseKey(data, passphrase);
  return key instanceof Error ? null : key;
}

/** The public half, which OpenSSH's own format keeps unencrypted after three strings and a count. */
function embeddedPublicKey(text: string): ParsedKey | null {
  const body = /BEGIN OPENSSH PRIVATE KEY-+([^-]+)/.exec(text)?.[1];
  if (body === undefined) return null;
  try {
    const bytes = Buffer.from(body, 'base64');
    let offset = 'openssh-key-v1\0'.length;
    for (let field = 0; field < 3; field += 1) offset += 4 + bytes.readUInt32BE(offset);
    return parse(bytes.subarray(offset + 8, offset + 8 + bytes.readUInt32BE(offset + 4)));
  } catch {
    return null;
  }
}

/** Null if the user chooses to do without this key. */
async function unlock(file: string, text: string, signIn: SignIn): Promise<ParsedKey | null> {
  let key = parse(text);
  for (let tries = 0; key === null; tries += 1) {
    if (tries === MAX_TRIES) throw signInError(`The passphrase for ${file} was wrong ${MAX_TRIES} times.`);
    const passphrase = await signIn.passphrase(file);
    if (passphrase === '') return null;
    key = parse(text, passphrase);
  }
  return key;
}

interface KeyFile {
  file: string;
  text: string;
  publicKey: ParsedKey | null;
  /** Whether it holds a private key that ssh2 can use, once unlocked if need be. */
  usable: boolean;
}

async function readKeyFile(file: string): Promise<KeyFile | null> {
  const text = await readFile(file, 'utf8').then(
    (content) => content.replaceAll('\r', ''),
    () => null,
  );
  if (text === null) return null;
  const plain = ssh2.utils.parseKey(text);
  if (!(plain instanceof Error)) return { file, text, publicKey: plain, usable: plain.isPrivateKey() };
  const publicKey = embeddedPublicKey(text) ?? (await readFile(`${file}.pub`).then(parse, () => null));
  return { file, text, publicKey, usable: /no passphrase given/.test(plain.message) };
}

async function agentIdentities(path: string): Promise<Identity[]> {
  const agent = path === 'pageant' ? new Pageant() : ssh2.createAgent(path);
  const keys = await new Promise<ParsedKey[]>((resolve) => {
    agent.getIdentities((_error, found) => resolve((found ?? []) as ParsedKey[]));
  });
  return keys.map((publicKey) => ({
    name: `the agent's key ${publicKey.comment || publicKey.type}`,
    publicKey,
    sign: (data, options) =>
      new Promise((resolve, reject) => {
        agent.sign(publicKey, data, options, (error, signature) => {
          if (signature) resolve(signature);
          else reject(signInError(`The SSH agent refused to sign: ${error?.message ?? 'no reason given'}.`));
        });
      }),
  }));
}

/**
 * The keys to offer, in the order of `ssh`: those named in the config that the agent holds, the agent's others, then
 * the files. Files that cannot be used are added to `unusable`.
 */
export async function* identitiesFor(host: HostConfig, signIn: SignIn, unusable: string[]): AsyncGenerator<Identity> {
  const files = (await Promise.all(host.identityFiles.map(readKeyFile))).filter((file) => file !== null);
  const inAgent = (await Promise.all(host.agents.map(agentIdentities))).flat();
  const isSame = (identity: Identity, file: KeyFile): boolean =>
    file.publicKey?.getPublicSSH().equals(identity.publicKey.getPublicSSH()) ?? false;
  const named = inAgent.filter((identity) => files.some((file) => isSame(identity, file)));
  yield* named;
  if (!host.identitiesOnly) yield* inAgent.filter((identity) => !named.includes(identity));

  for (const keyFile of files.filter((file) => !named.some((identity) => isSame(identity, file)))) {
    const { file, text } = keyFile;
    if (!keyFile.usable) {
      unusable.push(file);
      continue;
    }
    const key = keyFile.publicKey ?? (await unlock(file, text, signIn));
    if (!key) continue;
    yield {
      name: file,
      publicKey: key,
      sign: async (data, options) =>
        (key.isPrivateKey() ? key : await unlock(file, text, signIn))?.sign(data, options.hash) ?? null,
    };
  }
}
