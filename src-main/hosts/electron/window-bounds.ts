import { join } from 'node:path';
import { app, screen, type BrowserWindow, type Rectangle } from 'electron';
import { z } from 'zod';
import { VersionedFile } from '../../platform/storage/versioned-file';

const boundsSchema = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), isMaximized: z.boolean() });
export type Bounds = Partial<Rectangle> & { isMaximized: boolean };

/** Its title bar must be within reach: the screen that it was on may be gone. */
function fitted({ x, y, width, height, isMaximized }: z.output<typeof boundsSchema>): Bounds {
  const area = screen.getDisplayMatching({ x, y, width, height }).workArea;
  const isReachable =
    x + width > area.x + 100 && x < area.x + area.width - 100 && y >= area.y && y < area.y + area.height - 50;
  const size = { width: Math.min(width, area.width), height: Math.min(height, area.height) };
  return { ...size, ...(isReachable && { x, y }), isMaximized };
}

/** Where the window was last. That is not worth an error, so a file that cannot be read or written is passed over. */
export class WindowBounds {
  private readonly file = new VersionedFile(join(app.getPath('userData'), 'window.json'), {
    label: "The window's position",
    version: 1,
    schema: boundsSchema,
  });

  async read(): Promise<Bounds | null> {
    const saved = await this.file.read().catch(() => null);
    return saved && fitted(saved);
  }

  follow(window: BrowserWindow): void {
    const measure = (): z.output<typeof boundsSchema> => ({
      ...window.getNormalBounds(),
      isMaximized: window.isMaximized(),
    });
    let saved = measure();
    const note = (): void => void (saved = measure());
    // A window that its page closes gets no "close" event, and cannot be measured once it is closed.
    window.on('move', note).on('resize', note).on('close', note);
    window.on('closed', () => void this.file.update(() => saved).catch(() => undefined));
  }

  settled(): Promise<void> {
    return this.file.settled();
  }
}
