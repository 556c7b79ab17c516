import { groupBy } from '../../../contract/common';
import type { Run } from '../../../contract/sweeps';
import type { SweepRecord } from '../store/sweep-record';

/** Numbers the versions of a sweep's code from 1, in the order of their use. A retry of the same code has the same number. */
export function revisionNumbers({ revisions, sources, runs }: SweepRecord): (run: Run) => number | null {
  const keyOf = (token: string, commit = ''): string => `${sources[token]?.digest ?? token} ${commit}`;
  const started = runs.filter((run) => run.nodes.length > 0).sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0));
  const byToken = groupBy(started, (run) => run.revision);
  const keys = ['', ...revisions].flatMap(
    (token) => byToken.get(token)?.map(({ commit }) => keyOf(token, commit)) ?? keyOf(token, started[0]?.commit),
  );
  const numbers = new Map([...new Set(keys)].map((key, index) => [key, index + 1]));
  return (run) => (run.nodes.length > 0 ? (numbers.get(keyOf(run.revision, run.commit)) ?? null) : null);
}

/** That of the local files, or else of the code on the cluster. */
export const commitOf = ({ sources }: SweepRecord, run: Run): string | null =>
  sources[run.revision]?.origin?.commit ?? run.commit ?? null;
