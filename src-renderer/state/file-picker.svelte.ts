import type { DesktopBridge } from '$contract/api/bridge';
import { LOCAL_CLUSTER } from '$contract/clusters';

export interface PickRequest {
  cluster: string;
  title: string;
  what: 'folder' | 'file' | 'files';
  /** As typed; home if it cannot be opened. */
  start?: string;
}

const LOCAL_PICKS = {
  file: { title: 'Choose a file on this computer', what: 'file' },
  files: { title: 'Choose files on this computer', what: 'files' },
  folder: { title: 'Choose a folder on this computer', what: 'folder' },
  destination: { title: 'Download into which folder of this computer?', what: 'folder' },
} as const;

/** Asks the user for paths from anywhere. Closing the dialog gives none. */
class Picker {
  open = $state.raw<(PickRequest & { settle(paths: string[]): void }) | null>(null);

  pick(request: PickRequest): Promise<string[]> {
    return new Promise((resolve) => {
      const settle = (paths: string[]): void => {
        this.open = null;
        resolve(paths);
      };
      this.open = { ...request, settle };
    });
  }

  /** In a browser, "this computer" is the one that serves the app, whose files only our own dialog can show. */
  pickLocal(what: Parameters<DesktopBridge['pickLocal']>[0]): Promise<string[]> {
    return window.jobdeck?.pickLocal(what) ?? this.pick({ cluster: LOCAL_CLUSTER, ...LOCAL_PICKS[what] });
  }
}

export const picker = new Picker();
