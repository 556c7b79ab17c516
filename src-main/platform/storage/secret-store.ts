import { join } from 'node:path';
import { z } from 'zod';
import { VersionedFile } from './versioned-file';

/** Encrypts with a key that the operating system guards. Only the Electron host has one. */
export interface Keychain {
  /** False where it would fall back to a key that anyone can read. */
  isReal(): Promise<boolean>;
  encrypt(text: string): Promise<string>;
  decrypt(cipher: string): Promise<string>;
}

export interface Secret {
  value: string;
  /** Whether it once signed in all by itself, with no code and no push after it. */
  suffices: boolean;
}

/** The passwords and passphrases of one cluster. */
export interface Vault {
  /** Where a secret that the user asks to remember would go. */
  backend(): Promise<'keychain' | 'memory'>;
  get(key: string): Promise<Secret | null>;
  /** It stays in memory, and with `lasting` goes to the keychain too. */
  put(key: string, secret: Secret, lasting: boolean): Promise<void>;
  /** Without a key, forgets all. */
  forget(key?: string): Promise<void>;
  list(): Promise<Pick<Secret, 'suffices'>[]>;
}

const storedSchema = z.object({ scope: z.string(), key: z.string(), cipher: z.string(), suffices: z.boolean() });
type Stored = z.output<typeof storedSchema>;

/** Secrets are in memory, or encrypted by a real keychain. They never reach the disk otherwise. */
export class SecretStore {
  private readonly file: VersionedFile<{ secrets: Stored[] }>;
  private readonly memory = new Map<string, Map<string, Secret>>();

  constructor(
    home: string,
    private readonly keychain: Keychain | null,
  ) {
    const format = { label: 'The secrets file', version: 1, schema: z.object({ secrets: z.array(storedSchema) }) };
    this.file = new VersionedFile(join(home, 'secrets.json'), format);
  }

  /** A secret is offered only within its scope, so never to a host that it was not typed for. */
  vault(scope: string): Vault {
    const memory = this.memory.get(scope) ?? new Map<string, Secret>();
    this.memory.set(scope, memory);
    // What cannot be read or decrypted is asked for again.
    const stored = async (): Promise<Stored[]> =>
      ((await this.file.read().catch(() => null))?.secrets ?? []).filter((entry) => entry.scope === scope);
    const replace = async (key: string | undefined, entries: Stored[]): Promise<void> => {
      const isTarget = (entry: Stored): boolean => entry.scope === scope && (key === undefined || entry.key === key);
      if (entries.length === 0 && !(await stored()).some(isTarget)) return;
      await this.file.update((current) => ({
        secrets: [...(current?.secrets ?? []).filter((entry) => !isTarget(entry)), ...entries],
      }));
    };
    const backend = async (): Promise<'keychain' | 'memory'> =>
      (await this.keychain?.isReal()) ? 'keychain' : 'memory';

    return {
      backend,
      get: async (key) => {
        const entry = memory.has(key) ? undefined : (await stored()).find((candidate) => candidate.key === key);
        const value = entry && (await this.keychain?.decrypt(entry.cipher).catch(() => undefined));
        return memory.get(key) ?? (entry && value !== undefined ? { value, suffices: entry.suffices } : null);
      },
      put: async (key, secret, lasting) => {
        memory.set(key, secret);
        const staysLasting = lasting || (await stored()).some((entry) => entry.key === key);
        if (!staysLasting || !this.keychain || (await backend()) !== 'keychain') return;
        await replace(key, [
          { scope, key, cipher: await this.keychain.encrypt(secret.value), suffices: secret.suffices },
        ]);
      },
      forget: (key) => {
        if (key === undefined) memory.clear();
        else memory.delete(key);
        return replace(key, []);
      },
      list: async () => [...memory.values(), ...(await stored())],
    };
  }
}
