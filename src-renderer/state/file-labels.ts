import type { TelemetryFile } from '$contract/telemetry';
import { clusterTitles } from './cluster-titles';

/** A file's name, with as many of its folders as tell it from the others, and its cluster where those do not. */
export function labelAmong({ cluster, path }: TelemetryFile, files: TelemetryFile[]): string {
  const ending = (whole: string, parts: number): string => whole.split(/[/\\]/).slice(-parts).join('/');
  let parts = 1;
  while (
    parts < path.length &&
    files.some((other) => other.path !== path && ending(other.path, parts) === ending(path, parts))
  )
    parts += 1;
  const isElsewhereToo = files.some((other) => other.path === path && other.cluster !== cluster);
  return `${isElsewhereToo ? `${clusterTitles.get(cluster) ?? cluster}: ` : ''}${ending(path, parts)}`;
}
