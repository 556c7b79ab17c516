import { app, dialog, safeStorage, type BrowserWindow } from 'electron';
import type { Reply } from '../../contract/api/bridge';
import { toProblem } from '../../contract/common';
import type { KeychainCall } from './channels';

/** Older Electrons have only the calls that block, which newer ones have deprecated. */
const blocking = safeStorage as { encryptString(text: string): Buffer; decryptString(cipher: Buffer): string };
const hasAsyncCalls = (): boolean => 'encryptStringAsync' in safeStorage;

async function encrypt(text: string): Promise<Buffer> {
  return hasAsyncCalls() ? safeStorage.encryptStringAsync(text) : blocking.encryptString(text);
}

async function decrypt(cipher: Buffer): Promise<string> {
  return hasAsyncCalls() ? (await safeStorage.decryptStringAsync(cipher)).result : blocking.decryptString(cipher);
}

/** On Linux without a keyring, Chromium falls back on a key that everyone knows, and marks its work with "v10". */
async function hasRealKeychain(): Promise<boolean> {
  const probe = await encrypt('probe').catch(() => null);
  return probe !== null && (process.platform !== 'linux' || !probe.toString('latin1').startsWith('v10'));
}

/** Answers the core's process, which cannot reach the keychain itself. */
export function useKeychain(name: KeychainCall, text: string): Promise<Reply> {
  const calls: Record<KeychainCall, () => Promise<unknown>> = {
    isReal: hasRealKeychain,
    encrypt: async () => (await encrypt(text)).toString('base64'),
    decrypt: () => decrypt(Buffer.from(text, 'base64')),
  };
  return calls[name]().then(
    (value) => ({ ok: true, value }),
    (error: unknown) => ({ ok: false, problem: toProblem(error) }),
  );
}

/** The system's own dialog for choosing files or a folder on this computer. */
export async function pickLocal(window: BrowserWindow, what: unknown): Promise<string[]> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    defaultPath: what === 'destination' ? app.getPath('downloads') : undefined,
    buttonLabel: what === 'destination' ? 'Download here' : 'Choose',
    properties:
      what === 'file'
        ? ['openFile']
        : what === 'files'
          ? ['openFile', 'multiSelections']
          : ['openDirectory', 'createDirectory'],
  });
  return filePaths;
}
