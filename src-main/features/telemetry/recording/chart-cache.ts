import { createHash } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { SeenTelemetry, TelemetryStream } from '../../../contract/telemetry';
import { VersionedFile } from '../../../platform/storage/versioned-file';

const CHARTS_KEPT = 300;

type Seen = Pick<SeenTelemetry, 'readAt' | 'streams'>;
const format = {
  label: 'The chart cache',
  version: 1,
  schema: z.object({ readAt: z.number(), streams: z.array(z.custom<TelemetryStream>()) }),
  compact: true,
};

/** The charts that were last looked at, for when the cluster is out of reach. Losing it loses nothing else. */
export class ChartCache {
  private readonly folder: string;
  private pruned = false;

  constructor(home: string) {
    this.folder = join(home, 'cache', 'charts');
  }

  load(key: string): Promise<Seen | null> {
    return this.file(key)
      .read()
      .catch(() => null);
  }

  async save(key: string, seen: Seen): Promise<void> {
    await this.file(key)
      .update(() => seen)
      .catch(() => undefined);
    if (!this.pruned) await this.prune().catch(() => undefined);
  }

  private file(key: string): VersionedFile<Seen> {
    return new VersionedFile(
      join(this.folder, `${createHash('sha256').update(key).digest('hex').slice(0, 24)}.json`),
      format,
    );
  }

  private async prune(): Promise<void> {
    this.pruned = true;
    const paths = (await readdir(this.folder))
      .filter((name) => name.endsWith('.json'))
      .map((name) => join(this.folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, time: (await stat(path)).mtimeMs })));
    for (const { path } of files.sort((a, b) => b.time - a.time).slice(CHARTS_KEPT)) await rm(path);
  }
}
