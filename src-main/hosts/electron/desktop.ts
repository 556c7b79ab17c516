import { app, dialog, safeStorage, type BrowserWindow } from 'electron';
import type { Reply } from '../../contract/bridge';
import { toProblem } from '../../contract/problem';
import type { KeychainCall } from './channels';

/** On Linux without a keyring, Chromium "encrypts" with a fixed key. */
function hasRealKeychain(): boolean {
  if (!safeStorage.isEncryptionAvailable()) return false;
  // Older Electrons lack the call, and report such a fallback as not available.
  const backend = (safeStorage as Partial<typeof safeStorage>).getSelectedStorageBackend?.();
  return process.platform !== 'linux' || backend !== 'basic_text';
}

/** Answers the core's process, which cannot reach the keychain itself. */
export function useKeychain(name: KeychainCall, text: string): Reply {
  const calls: Record<KeychainCall, () => unknown> = {
    isReal: hasRealKeychain,
    encrypt: () => safeStorage.encryptString(text).toString('base64'),
    decrypt: () => safeStorage.decryptString(Buffer.from(text, 'base64')),
  };
  try {
    return { ok: true, value: calls[name]() };
  } catch (error) {
    return { ok: false, problem: toProblem(error) };
  }
}

/** The system's own dialog for choosing files or a folder on this computer. */
export async function pickLocal(window: BrowserWindow, what: unknown): Promise<string[]> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    defaultPath: what === 'destination' ? app.getPath('downloads') : undefined,
    buttonLabel: what === 'destination' ? 'Download here' : 'Upload',
    properties: what === 'files' ? ['openFile', 'multiSelections'] : ['openDirectory', 'createDirectory'],
  });
  return filePaths;
}
