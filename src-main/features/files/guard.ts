import { runForText, type Shell } from '../../platform/connection/shell';
import { baseName, childPath, parentPath } from '../../contract/files';
import { failure, inputError } from '../../contract/common';
import { lookUp, missingPath, type Place } from './look-up';

/** The sweeps on one cluster. */
export interface SweepFolders {
  list(): Promise<{ id: string; directory: string }[]>;
  /** Whether it has, or will have, runs in the queue. */
  isAtWork(id: string): Promise<boolean>;
}

export const foldersAbove = (path: string): string[] =>
  path === '/' ? [] : [parentPath(path), ...foldersAbove(parentPath(path))];

/** A folder, and all that must stay for its path to lead there: the folders above it, and the links on the way. */
async function routesTo(shell: Shell, folders: string[]): Promise<{ real: string | null; route: string[] }[]> {
  const stepsTo = (folder: string): string[] => [childPath(folder, '.'), folder, ...foldersAbove(folder)];
  const places = await lookUp(shell, [...new Set(folders.flatMap(stepsTo))]);
  const reals = new Map(places.map(({ path, real }) => [path, real]));
  return folders.map((folder) => {
    const steps = stepsTo(folder).map((path) => reals.get(path) ?? null);
    const route = steps.flatMap((real) => (real === null ? [] : [real, ...foldersAbove(real)]));
    return { real: steps[0] ?? null, route };
  });
}

/**
 * Throws unless all of these exist and may leave their place. Gives the real path of each, and the sweeps that would
 * lose their folders.
 */
export async function requireRemovable(
  shell: Shell,
  sweeps: SweepFolders,
  places: Place[],
): Promise<{ reals: Map<string, string>; sweeps: string[] }> {
  const reals = new Map<string, string>();
  for (const { path, kind, real } of places) {
    if (['', '.', '..'].includes(baseName(path)))
      throw inputError(`${path} cannot be moved or deleted.`, { hint: 'Give a path that ends in a name.' });
    if (kind === null || real === null) throw missingPath(path);
    reals.set(real, path);
  }
  const home = await runForText(shell, { label: 'Finding the home folder', script: 'printf %s "$HOME"' });
  const known = await sweeps.list();
  const [toHome, ...toSweeps] = await routesTo(shell, [home, ...known.map(({ directory }) => directory)]);
  const onRoute = (route: string[] = []): string | undefined => route.flatMap((real) => reals.get(real) ?? [])[0];
  const holdsHome = onRoute(toHome?.route);
  if (holdsHome !== undefined)
    throw inputError(`${holdsHome} is or holds your home folder, so it cannot be moved or deleted.`);

  const around = new Map([...reals].flatMap(([real, path]) => foldersAbove(real).map((folder) => [folder, path])));
  const losing: string[] = [];
  for (const [index, { id }] of known.entries()) {
    const { real, route } = toSweeps[index] ?? {};
    if (!real) continue;
    const holder = onRoute(route);
    const path = holder ?? around.get(real);
    if (path !== undefined && (await sweeps.isAtWork(id)))
      throw failure(`${path} is in use by the sweep ${id}, which has not ended.`, {
        hint: 'Cancel the sweep, or wait for its end.',
      });
    if (holder !== undefined) losing.push(id);
  }
  return { reals, sweeps: losing };
}
