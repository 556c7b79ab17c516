import { quote } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import type { Usage } from '../../schedulers/scheduler';

/** Fewer miss too much of a run. */
const TELLING_SAMPLES = 3;

/**
 * Prints each file's name, CPU seconds, peak memory and number of samples. A row without values opens an attempt, and the last counts.
 * From a status file it prints the nodes of each attempt, since an earlier one may have left files of other nodes.
 */
const TOTALS = `
function report() { if (samples) printf "%s %.2f %.0f %d\\n", file, seconds, peak, samples; samples = seconds = peak = 0 }
FNR == 1 { report(); file = FILENAME }
FILENAME ~ /tsv$/ { split($0, field, "\\t"); if (field[1] == "start") print file, field[5]; next }
FNR == 1 { next }
$2 == "" { samples = seconds = peak = 0; next }
{ samples++; seconds += $3; if ($4 + 0 > peak) peak = $4 + 0 }
END { report() }`;

/** What one run of a sweep, or each, has used by its own samples, by index. They are added up where they are. */
export async function sampledUsage(shell: Shell, sweepFolder: string, run?: number): Promise<Map<number, Usage>> {
  const script = `cd ${quote(`${sweepFolder}/runs`)} 2>/dev/null || exit 0
for file in ${run ?? '*'}/status.tsv ${run ?? '*'}/telemetry/cpu-*.csv; do [ ! -f "$file" ] || echo "$file"; done | LC_ALL=C xargs awk -F, ${quote(TOTALS)} /dev/null`;
  const output = await runForText(shell, { label: 'Adding up the samples', script, timeoutSeconds: 300 });
  const usages = new Map<number, Usage>();
  const nodes = new Map([...output.matchAll(/^(\d+)\/status\.tsv (\S+)$/gm)].map(([, index, list]) => [index, list]));
  for (const [, index, node = '', seconds, peak, samples] of output.matchAll(
    /^(\d+)\S*?cpu-(\S+)\.csv (\S+) (\d+) (\d+)$/gm,
  )) {
    if (nodes.get(index)?.split(',').includes(node) === false) continue;
    const otherNodes = usages.get(Number(index));
    const isTelling = Number(samples) >= TELLING_SAMPLES && (otherNodes?.isPeakReliable ?? true);
    usages.set(Number(index), {
      cpuSeconds: Number(seconds) + (otherNodes?.cpuSeconds ?? 0),
      peakBytes: Number(peak) + (otherNodes?.peakBytes ?? 0) || null,
      isEstimate: false,
      isPeakReliable: isTelling,
      isCpuReliable: isTelling,
    });
  }
  return usages;
}
