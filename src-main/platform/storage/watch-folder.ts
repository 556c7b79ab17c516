import { mkdirSync, watch } from 'node:fs';

const SETTLE_MS = 150;

/** Reports the JSON files that change in a folder, as when the CLI writes while the app is open. Returns its undo. */
export function watchFolder(folder: string, onChange: (fileNames: string[]) => void): () => void {
  const changed = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const report = (): void => {
    timer = undefined;
    const names = [...changed];
    changed.clear();
    onChange(names);
  };
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const watcher = watch(folder, { persistent: false }, (_event, name) => {
      if (!name?.endsWith('.json')) return;
      changed.add(name);
      timer ??= setTimeout(report, SETTLE_MS);
    }).on('error', () => undefined);
    return () => {
      clearTimeout(timer);
      watcher.close();
    };
  } catch {
    // Some file systems cannot be watched. Outside changes then show at the next start.
    return () => undefined;
  }
}
