import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { AppEvent } from '../../contract/api/calls';
import type { DesktopBridge, Reply } from '../../contract/api/bridge';
import type { CommandName } from '../../contract/preferences';
import { CALL_CHANNEL, COMMAND_CHANNEL, EVENT_CHANNEL, PICK_CHANNEL, TRAY_CHANNEL } from './channels';

const bridge: DesktopBridge = {
  pickLocal: (what) => ipcRenderer.invoke(PICK_CHANNEL, what) as Promise<string[]>,
  // Older Electrons lack webUtils, and put the path on the file itself.
  pathOf: (file) => (webUtils as typeof webUtils | undefined)?.getPathForFile(file as File) ?? '',
  showInTray: (lines) => void ipcRenderer.invoke(TRAY_CHANNEL, lines),
  onCommand: (listener) => void ipcRenderer.on(COMMAND_CHANNEL, (_source, name: CommandName) => listener(name)),
  call: (name, input) => ipcRenderer.invoke(CALL_CHANNEL, name, input) as Promise<Reply>,
  subscribe(listener) {
    const forward = (_source: unknown, event: AppEvent): void => listener(event);
    ipcRenderer.on(EVENT_CHANNEL, forward);
    return () => void ipcRenderer.off(EVENT_CHANNEL, forward);
  },
};

contextBridge.exposeInMainWorld('jobdeck', bridge);
