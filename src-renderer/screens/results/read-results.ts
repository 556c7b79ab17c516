import type { ResultView } from '$contract/preferences';
import { joinResults, type Compared, type ResultTable } from '$contract/sweeps';
import { clusters } from '../../state/clusters.svelte';
import { api } from '../../state/core';

/** The table of a sweep, with those that it is compared with. */
export async function readResults(
  id: string,
  others: string[],
  fetch: boolean,
  reduce: ResultView['reduce'],
): Promise<ResultTable> {
  if (others.length === 0) return api.readResults({ sweep: id, fetch, reduce });
  const read = async (one: string): Promise<Compared> => {
    const [sweep, table] = await Promise.all([
      api.getSweep({ sweep: one }),
      api.readResults({ sweep: one, fetch, reduce, like: id }),
    ]);
    return {
      sweep,
      table,
      cluster: clusters.all.find((cluster) => cluster.id === sweep.cluster)?.name ?? sweep.cluster,
    };
  };
  return joinResults(await Promise.all([read(id), ...others.map(read)]));
}
