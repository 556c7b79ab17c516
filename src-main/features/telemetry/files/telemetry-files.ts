import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { ClusterRegistry } from '../../clusters/registry';
import { inputError, JobdeckError, keepRecent, plural } from '../../../contract/common';
import { COLUMN_NAMES } from '../../../contract/telemetry';
import type { ColumnPreview, Telemetry, TelemetryFile, TelemetryQuery } from '../../../contract/telemetry';
import { cancellable, type Loading } from '../loading';
import { guessColumns } from './column-guesses';
import { describeImplausible, findColumns, notTelemetry, type Columns } from './columns';
import { planImport } from './import-samples';
import { isCpuSummary, readCpuSummary } from './cpu-summary';
import { FileCache } from './file-cache';
import { findPath, makeLocal, type FoundPath } from './local-file';
import { makeOverview, type Overview } from './overview';
import { outlineAll, querySamples } from './query';
import { HEAD_BYTES, readLayout, type Layout } from '../../../platform/tabular/layout';
import { textInPlace, withTidyCopy, type PlainText } from './plain-text';

/** Raise it whenever the same file would give another cache entry. */
const CACHE_VERSION = 4;
const CONTENTS = 'contents';
const KEPT_IN_MEMORY = 4;
const POINTS_SO_FAR = 200;
const PREVIEW_ROWS = 8;
const UNWATCHED: Loading = { signal: new AbortController().signal, report: () => undefined };

type Contents = { overview: Overview } | { summary: Telemetry };

/** `given` names win over a header. */
function columnsOf(name: string, { header, units, rows, width }: Layout, given: string[] | undefined): Columns {
  const names = given ?? header;
  const asking = {
    field: 'columns',
    hint: `The names are ${Object.keys(COLUMN_NAMES).slice(1).join(', ')}, and - to skip one.`,
  };
  if (!names) {
    if (guessColumns(rows, width).every((guess) => guess === '-' || guess === 'timestamp'))
      throw inputError(`${name} is not a table of samples: it has no header, and no column looks like CPU or GPU use.`);
    throw inputError(`${name} has no header, so its columns need names.`, asking);
  }
  if (given && given.length !== width)
    throw inputError(`${name} has ${plural(width, 'column')}, not ${given.length}.`, asking);
  const twice = given?.find((each, index) => each !== '-' && given.indexOf(each) < index);
  if (twice !== undefined) throw inputError(`Two columns are named ${twice}.`, asking);
  const columns = findColumns(names, units, rows);
  if (columns.metrics.length > 0) return columns;
  if (columns.implausible?.length)
    throw inputError(`${name} has no samples to chart. ${describeImplausible(columns).join(' ')}`);
  throw given
    ? inputError('None of these names is that of a column of measurements.', asking)
    : notTelemetry(name, names);
}

/** Reads telemetry files of any size, here or on a cluster. */
export class TelemetryFiles {
  readonly cache: FileCache;
  /** By cache folder, the one used longest ago first. */
  private readonly recent = new Map<string, Contents>();

  constructor(
    home: string,
    readonly clusters: ClusterRegistry,
  ) {
    this.cache = new FileCache(home);
  }

  read(file: TelemetryFile, query: TelemetryQuery, loading: Loading): Promise<Telemetry> {
    return cancellable(loading, async () => {
      const found = await findPath(this.clusters.get(file.cluster), file.path);
      const key = ['samples', CACHE_VERSION, found.identity, file.columns];
      const obtain = () => this.cache.obtain(key, (folder) => this.convert(file, found, folder, loading));
      return this.answer(await obtain(), query).catch(async (error: unknown) => {
        if (error instanceof JobdeckError) throw error;
        // The entry was damaged, or removed just now.
        await this.cache.forget(key);
        return this.answer(await obtain(), query);
      });
    });
  }

  async preview({ cluster: id, path }: TelemetryFile): Promise<ColumnPreview> {
    const cluster = this.clusters.get(id);
    const found = await findPath(cluster, path);
    const head = await makeLocal(cluster, { ...found, size: Math.min(found.size, HEAD_BYTES) }, this.cache, UNWATCHED);
    const { rows, width } = await readLayout(head);
    return { rows: rows.slice(0, PREVIEW_ROWS), guesses: guessColumns(rows, width) };
  }

  /** Expands `~` and variables. On this computer a relative path starts at the working folder. */
  async locate(cluster: string, typed: string): Promise<{ path: string; isFolder: boolean }> {
    const { path, isFolder } = await findPath(this.clusters.get(cluster), typed);
    return { path, isFolder };
  }

  private async answer(folder: string, query: TelemetryQuery): Promise<Telemetry> {
    const contents = this.recent.get(folder) ?? (deserialize(await readFile(join(folder, CONTENTS))) as Contents);
    this.recent.delete(folder);
    const telemetry =
      'summary' in contents ? structuredClone(contents.summary) : await querySamples(contents.overview, folder, query);
    keepRecent(this.recent, folder, contents, KEPT_IN_MEMORY);
    return telemetry;
  }

  private async convert(source: TelemetryFile, found: FoundPath, folder: string, loading: Loading): Promise<void> {
    const cluster = this.clusters.get(source.cluster);
    const { name, size } = found;
    // The start alone tells whether the rest is worth fetching.
    const layout = await readLayout(
      await makeLocal(cluster, { ...found, size: Math.min(size, HEAD_BYTES) }, this.cache, loading),
    );
    const columns = isCpuSummary(layout) ? null : columnsOf(name, layout, source.columns);
    const file = await makeLocal(cluster, found, this.cache, loading);
    const read = async (text: PlainText): Promise<Contents> => {
      if (!columns) return { summary: await readCpuSummary(name, layout, text) };
      const overview = await makeOverview(planImport(name, layout, columns, text), folder, loading, (share, soFar) =>
        loading.report(`Reading ${name}`, share, () => outlineAll(soFar(), POINTS_SO_FAR)),
      );
      return { overview };
    };
    const inPlace = await textInPlace(file, layout);
    const contents = await (inPlace ? read(inPlace) : withTidyCopy(file, layout, this.cache, loading, read));
    loading.signal.throwIfAborted();
    await writeFile(join(folder, CONTENTS), serialize(contents));
  }
}
