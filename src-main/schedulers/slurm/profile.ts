import { quote } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import { rawIdOf } from './sampling';

/** Writes the time series of a job's HDF5 profile to `path`, unless it is there. Without -S, the merge deletes its sources. */
export async function extractProfile(shell: Shell, job: Job, path: string): Promise<boolean> {
  const id = quote(rawIdOf(job));
  const script = `path=${quote(path)}
if [ ! -s "$path" ] && command -v sh5util >/dev/null && work=$(mktemp -d); then
  (cd "$work" && sh5util -S -j ${id} -o job.h5 && sh5util -j ${id} -E -i job.h5 -l Node:TimeSeries -s Tasks -o job.csv &&
    [ -n "$(sed -n '2{p;q;}' job.csv)" ] && mkdir -p "\${path%/*}" && mv job.csv "$path.$$" && mv "$path.$$" "$path") >/dev/null 2>&1
  rm -rf "$work"
fi
[ ! -s "$path" ] || echo found`;
  return (await runForText(shell, { label: 'Looking for a profile', script, timeoutSeconds: 300 })).includes('found');
}
