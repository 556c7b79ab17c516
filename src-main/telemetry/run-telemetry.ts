import { quote } from '../connection/quote';
import { newMarker, runForBytes, type Shell } from '../connection/shell';
import { toProblem } from '../contract/problem';
import type { SeenTelemetry, TelemetryStream } from '../contract/telemetry';
import { epochSeconds } from '../contract/units';
import { telemetryFolder } from '../runner/layout';
import { ChartCache } from './chart-cache';
import { SamplerFile } from './sampler-file';

const RUNS_KEPT = 16;

interface Recording {
  files: Map<string, SamplerFile>;
  /** The read under way. Two at once would take in the same bytes twice. */
  reading: Promise<unknown>;
}

async function fetchNewSamples(shell: Shell, folder: string, files: Map<string, SamplerFile>): Promise<void> {
  const marker = newMarker();
  const offsets = [...files].map(([name, file]) => `${quote(name)}) from=${file.bytesRead + 1} ;;`);
  const script = `cd ${quote(folder)} 2>/dev/null || exit 0
for file in cpu-*.csv; do
  [ -f "$file" ] || continue
  case $file in ${offsets.join(' ')} *) from=1 ;; esac
  printf '%s%s\\n' ${marker} "$file" && tail -c +$from "$file"
done`;
  const output = await runForBytes(shell, { label: 'Reading the samples', script });
  for (const section of output.toString('latin1').split(marker).slice(1)) {
    const name = section.slice(0, section.indexOf('\n'));
    const file = files.get(name) ?? new SamplerFile(name.slice('cpu-'.length, -'.csv'.length));
    files.set(name, file);
    file.append(Buffer.from(section.slice(name.length + 1), 'latin1'));
  }
}

/** Reads what runs have sampled. It remembers the last few, so that a live chart fetches only new bytes. */
export class RunTelemetry {
  private readonly recordings = new Map<string, Recording>();

  private readonly cache: ChartCache;

  constructor(home: string) {
    this.cache = new ChartCache(home);
  }

  /** If the cluster cannot be read, gives the chart that was last seen, with the reason. A new `revision` means new files. */
  async read(shell: Shell, runFolder: string, revision: string, pointLimit?: number): Promise<SeenTelemetry> {
    try {
      const seen = { streams: await this.readStreams(shell, runFolder, revision, pointLimit), readAt: epochSeconds() };
      if (pointLimit !== undefined && seen.streams.length > 0) await this.cache.save(runFolder, seen);
      return { ...seen, problem: null };
    } catch (error) {
      const seen = await this.cache.load(runFolder);
      if (!seen) throw error;
      return { ...seen, problem: toProblem(error) };
    }
  }

  private async readStreams(
    shell: Shell,
    runFolder: string,
    revision: string,
    pointLimit?: number,
  ): Promise<TelemetryStream[]> {
    const key = `${revision} ${runFolder}`;
    const recording: Recording = this.recordings.get(key) ?? { files: new Map(), reading: Promise.resolve() };
    this.recordings.delete(key);
    this.recordings.set(key, recording);
    for (const folder of [...this.recordings.keys()].slice(0, -RUNS_KEPT)) this.recordings.delete(folder);

    const reading = recording.reading.then(() => fetchNewSamples(shell, telemetryFolder(runFolder), recording.files));
    recording.reading = reading.catch(() => undefined);
    await reading;
    return [...recording.files.values()].flatMap((file) => file.stream(pointLimit) ?? []);
  }
}
