import { Menu, nativeImage, Tray, type BrowserWindow } from 'electron';
import icon from '../../../assets/tray.png?inline';

const MOST_LINES = 20;

/** Puts Jobdeck into the tray, and gives the way to set its summary: a line per cluster. */
export function openTray(window: BrowserWindow): (lines: unknown) => void {
  const image = nativeImage.createFromDataURL(icon);
  // The menu bar of macOS does not scale an icon to fit.
  const tray = new Tray(process.platform === 'darwin' ? image.resize({ height: 18 }) : image);
  const click = (): void => {
    if (window.isMinimized()) window.restore();
    window.show();
  };
  tray.on('click', click);
  return (given) => {
    const lines = (Array.isArray(given) ? given : []).slice(0, MOST_LINES).map(String);
    tray.setToolTip(['Jobdeck', ...lines].join('\n'));
    tray.setContextMenu(
      Menu.buildFromTemplate([
        // In a menu, a lone & marks a shortcut.
        ...lines.map((line) => ({ label: line.replaceAll('&', '&&'), click })),
        { type: 'separator' },
        { label: 'Show Jobdeck', click },
        { role: 'quit' },
      ]),
    );
  };
}
