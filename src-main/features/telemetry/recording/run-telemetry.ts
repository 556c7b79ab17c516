import pLimit, { type LimitFunction } from 'p-limit';
import { quote } from '../../../platform/connection/quote';
import { newMarker, runForBytes, type Shell } from '../../../platform/connection/shell';
import { compareNaturally } from '../../../contract/jobs';
import { epochSeconds, keepRecent, toProblem } from '../../../contract/common';
import type { SeenTelemetry, TelemetryQuery } from '../../../contract/telemetry';
import { ChartCache } from './chart-cache';
import { SamplerFile } from './sampler-file';

const FOLDERS_KEPT = 32;

/** A folder of the sampler's files. A new `revision` means that they were replaced. */
export interface SampleFolder {
  cluster: { id: string; link: Shell };
  path: string;
  revision: string;
}

export interface Samples extends Pick<SeenTelemetry, 'streams' | 'skippedRows' | 'readAt' | 'problem'> {
  /** Whether there is a file, even one without a sample. */
  hasBegun: boolean;
}

interface Recording {
  files: Map<string, SamplerFile>;
  /** Two reads at once would take in the same bytes twice. */
  oneAtATime: LimitFunction;
  readAt: number | null;
  /** How many bytes the cached chart shows. */
  cachedBytes: number;
}

async function fetchNewSamples(shell: Shell, folder: string, files: Map<string, SamplerFile>): Promise<void> {
  const marker = newMarker();
  const offsets = [...files].map(([name, file]) => `${quote(name)}) from=${file.bytesRead + 1} ;;`);
  const script = `cd ${quote(folder)} 2>/dev/null || exit 0
for file in cpu-*.csv gpu-*.csv step-*.csv; do
  [ -f "$file" ] || continue
  case $file in ${offsets.join(' ')} *) from=1 ;; esac
  printf '%s%s\\n' ${marker} "$file" && tail -c +$from "$file"
done`;
  const output = await runForBytes(shell, { label: 'Reading the samples', script });
  for (const section of output.toString('latin1').split(marker).slice(1)) {
    const nameEnd = section.indexOf('\n');
    const name = Buffer.from(section.slice(0, nameEnd), 'latin1').toString();
    const file = files.get(name) ?? new SamplerFile(name);
    files.set(name, file);
    file.append(Buffer.from(section.slice(nameEnd + 1), 'latin1'));
  }
}

/** Reads what jobs have sampled. It remembers the last few, so that a live chart fetches only new bytes. */
export class RunTelemetry {
  private readonly recordings = new Map<string, Recording>();

  private readonly cache: ChartCache;

  constructor(home: string) {
    this.cache = new ChartCache(home);
  }

  /** If the cluster cannot be read, gives what was last seen, with the reason. */
  async read({ cluster, path, revision }: SampleFolder, query: TelemetryQuery): Promise<Samples> {
    const key = `${cluster.id} ${revision} ${path}`;
    const recording = this.recordingAt(key);
    let problem: Samples['problem'] = null;
    try {
      await recording.oneAtATime(() => fetchNewSamples(cluster.link, path, recording.files));
      recording.readAt = epochSeconds();
    } catch (error) {
      problem = toProblem(error);
      if (recording.readAt === null) {
        const seen = await this.cache.load(key);
        if (!seen) throw error;
        return { ...seen, skippedRows: 0, hasBegun: true, problem };
      }
    }
    const files = [...recording.files].sort(([a], [b]) => compareNaturally(a, b)).map(([, file]) => file);
    const total = (of: 'bytesRead' | 'skippedRows'): number => files.reduce((sum, file) => sum + file[of], 0);
    const seen = { streams: files.flatMap((file) => file.streams(query)), readAt: recording.readAt };
    if (query.points !== undefined && !query.range && total('bytesRead') > recording.cachedBytes) {
      recording.cachedBytes = total('bytesRead');
      await this.cache.save(key, seen);
    }
    return { ...seen, skippedRows: total('skippedRows'), hasBegun: files.length > 0, problem };
  }

  private recordingAt(key: string): Recording {
    const fresh: Recording = { files: new Map(), oneAtATime: pLimit(1), readAt: null, cachedBytes: 0 };
    return keepRecent(this.recordings, key, this.recordings.get(key) ?? fresh, FOLDERS_KEPT);
  }
}
