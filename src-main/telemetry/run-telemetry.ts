import { quote } from '../connection/quote';
import { newMarker, runForBytes, type Shell } from '../connection/shell';
import type { Telemetry } from '../contract/telemetry';
import { telemetryFolder } from '../runner/layout';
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

  async read(shell: Shell, runFolder: string, pointLimit?: number): Promise<Telemetry> {
    const recording: Recording = this.recordings.get(runFolder) ?? { files: new Map(), reading: Promise.resolve() };
    this.recordings.delete(runFolder);
    this.recordings.set(runFolder, recording);
    for (const folder of [...this.recordings.keys()].slice(0, -RUNS_KEPT)) this.recordings.delete(folder);

    const reading = recording.reading.then(() => fetchNewSamples(shell, telemetryFolder(runFolder), recording.files));
    recording.reading = reading.catch(() => undefined);
    await reading;
    return { streams: [...recording.files.values()].flatMap((file) => file.stream(pointLimit) ?? []) };
  }
}
