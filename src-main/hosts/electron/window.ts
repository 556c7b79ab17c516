import { join } from 'node:path';
import { BrowserWindow, dialog, nativeImage, nativeTheme, protocol, session } from 'electron';
import icon from '../../../assets/icons/linux/128x128.png?inline';
import { rendererFile } from '../renderer-files';
import type { Bounds } from './window-bounds';

const SCHEME = 'jobdeck';
export const APP_URL = `${SCHEME}://app/`;

/** Must run before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

/** Serves the renderer, which gets no permission but to copy text and to notify. */
export function serveRenderer(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const file = await rendererFile(join(__dirname, 'renderer'), new URL(url).pathname.slice(1));
    return file ? new Response(file.body, { headers: file.headers }) : new Response(null, { status: 404 });
  });
  session.defaultSession.setPermissionRequestHandler((_contents, permission, grant) => {
    grant(permission === 'clipboard-sanitized-write' || permission === 'notifications');
  });
}

export function openWindow(saved: Bounds | null): BrowserWindow {
  const { isMaximized = false, ...bounds } = saved ?? {};
  const window = new BrowserWindow({
    title: 'Jobdeck',
    width: 1360,
    height: 860,
    ...bounds,
    minWidth: 900,
    minHeight: 560,
    // Elsewhere the icon is the program's.
    ...(process.platform === 'linux' && { icon: nativeImage.createFromDataURL(icon) }),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171c' : '#ffffff',
    webPreferences: {
      preload: join(__dirname, 'preload.cjs'),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (isMaximized) window.maximize();
  window.webContents.on('will-navigate', (event) => event.preventDefault());
  window.webContents.on('will-prevent-unload', (event) => {
    const question = {
      message: 'A file has changes that are not saved.',
      buttons: ['Stay', 'Close anyway'],
      cancelId: 0,
    };
    if (dialog.showMessageBoxSync(window, question) === 1) event.preventDefault();
  });
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  void window.loadURL(APP_URL);
  return window;
}
