import { join } from 'node:path';
import { app, ipcMain, powerMonitor, utilityProcess } from 'electron';
import { RemoteBridge, type CallMessage, type CoreMessage } from '../../contract/api/messages';
import { dataFolder } from '../../platform/storage/data-folder';
import { LogFile } from '../../platform/storage/log-file';
import {
  CALL_CHANNEL,
  EVENT_CHANNEL,
  PICK_CHANNEL,
  SHUT_DOWN,
  TRAY_CHANNEL,
  WINDOW_OPENED,
  type KeychainCall,
  type Wrapped,
} from './channels';
import { pickLocal, useKeychain } from './desktop';
import { installMenu } from './menu';
import { openTray } from './tray';
import { APP_URL, openWindow, registerScheme, serveRenderer } from './window';
import { WindowBounds } from './window-bounds';
import { isSandboxDenied, serveToBrowser } from './without-sandbox';

/** As `appId` in electron-builder.yml, which the installer gives to the Start menu's shortcut. */
const APP_ID = 'app.jobdeck.desktop';
const SHUT_DOWN_PATIENCE_MS = 5000;

/** `ownWrites` resolves once this process has saved what it has to. */
function startCore(log: LogFile, ownWrites: () => Promise<void>): RemoteBridge {
  const child = utilityProcess.fork(join(__dirname, 'electron-core.cjs'), [], { serviceName: 'Jobdeck core' });
  const core = new RemoteBridge((message) => child.postMessage(message));
  let running = true;
  child.on('message', (message: CoreMessage | Wrapped<CallMessage>) => {
    if (!('keychain' in message)) return core.receive(message);
    const { id, name, input } = message.keychain;
    void useKeychain(name as KeychainCall, String(input)).then((reply) =>
      child.postMessage({ keychain: { id, reply } }),
    );
  });
  child.on('exit', (status) => {
    running = false;
    if (status !== 0) log.write(`core: It has ended with status ${status}`);
    core.lose('The part of Jobdeck that talks to clusters has stopped.', 'Start Jobdeck again. Your jobs go on.');
  });
  // After the window has closed, so that what it saved last is written too.
  app.once('will-quit', (event) => {
    if (!running) return;
    event.preventDefault();
    child.on('exit', () => void ownWrites().then(() => app.exit()));
    child.postMessage(SHUT_DOWN);
    setTimeout(() => app.exit(), SHUT_DOWN_PATIENCE_MS);
  });
  return core;
}

function handle(channel: string, handler: (...args: unknown[]) => unknown): void {
  ipcMain.handle(channel, ({ senderFrame }, ...args: unknown[]) => {
    if (!senderFrame?.url.startsWith(APP_URL) || senderFrame.parent) throw new Error('Only the app itself may call.');
    return handler(...args);
  });
}

async function run(): Promise<void> {
  const [log, saved] = [new LogFile(dataFolder()), new WindowBounds()];
  const core = startCore(log, () => saved.settled());
  powerMonitor.on('resume', () => void core.call('wake', {}));
  if (isSandboxDenied()) return serveToBrowser(core);
  serveRenderer();
  const window = openWindow(await saved.read());
  saved.follow(window);
  installMenu(window, log.path);
  window.webContents.on('render-process-gone', (_event, { reason }) => log.write(`window: It has ended as ${reason}`));
  window.webContents.once('did-finish-load', () => console.log(WINDOW_OPENED));
  core.subscribe((event) => {
    if (!window.isDestroyed()) window.webContents.send(EVENT_CHANNEL, event);
  });
  handle(CALL_CHANNEL, (name, input) => core.call(String(name), input));
  handle(PICK_CHANNEL, (what) => pickLocal(window, what));
  handle(TRAY_CHANNEL, openTray(window));
  app.on('second-instance', () => {
    if (window.isMinimized()) window.restore();
    window.focus();
  });
}

app.setPath('userData', join(dataFolder(), 'electron'));
// Windows shows notifications only under an id that it knows. A checkout has no shortcut, so there it is the program.
if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
app.on('window-all-closed', () => app.quit());
registerScheme();
if (app.requestSingleInstanceLock()) void app.whenReady().then(run);
else app.quit();
