import { Menu, shell, type BrowserWindow, type MenuItemConstructorOptions as Item } from 'electron';
import { commandList, type Command } from '../../contract/preferences';
import { COMMAND_CHANNEL } from './channels';

const SEPARATOR: Item = { type: 'separator' };

export function installMenu(window: BrowserWindow, logFile: string): void {
  const itemsIn = (menu: Command['menu']): Item[] =>
    commandList
      .filter(([id, command]) => command.menu === menu && (id !== 'example' || process.platform !== 'win32'))
      .map(([id, { label, key }]) => ({
        id,
        label,
        accelerator: key && `CmdOrCtrl+${key}`,
        click: () => window.webContents.send(COMMAND_CHANNEL, id),
      }));
  const isMac = process.platform === 'darwin';
  const zooming: Item[] = [{ role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'resetZoom' }];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: '&File', submenu: [...itemsIn('File'), SEPARATOR, { role: isMac ? 'close' : 'quit' }] },
      { role: 'editMenu' },
      { label: '&View', submenu: [...itemsIn('View'), SEPARATOR, ...zooming, { role: 'togglefullscreen' }] },
      { label: '&Go', submenu: itemsIn('Go') },
      ...(isMac ? [{ role: 'windowMenu' } as const] : []),
      {
        role: 'help',
        submenu: [{ label: 'Show the log file', click: () => shell.showItemInFolder(logFile) }, ...itemsIn('Help')],
      },
    ]),
  );
}
