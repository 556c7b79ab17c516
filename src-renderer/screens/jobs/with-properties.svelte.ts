import { propertyOf, type Properties } from '$contract/nodes';
import { placementOf, type Job } from '$contract/jobs';
import { isLinkProblem, toProblem } from '$contract/common';
import { api } from '../../state/core';
import { repeat } from '../../state/repeat';
import { toasts } from '../../state/toasts.svelte';

const RETRY_MS = 5000;

/** Gives the jobs with the named properties filled in. The core is asked only when a job runs on new nodes. */
export function withProperties(cluster: string, jobs: () => Job[], names: () => string[]): () => Job[] {
  let byPlacement = $state.raw<Record<string, Properties | undefined>>({});
  const request = $derived(
    names().length > 0 ? JSON.stringify([names(), jobs().map(placementOf).filter(firstTime()).sort()]) : null,
  );

  $effect(() => {
    if (request === null) return undefined;
    const [wanted, placements] = JSON.parse(request) as [string[], string[]];
    return repeat(async (signal) => {
      try {
        const found = await api.readProperties({ cluster, names: wanted, placements });
        if (!signal.aborted) byPlacement = found.byPlacement;
      } catch (error) {
        if (isLinkProblem(toProblem(error))) return RETRY_MS;
        toasts.report(error);
      }
      return null;
    });
  });

  const filled = $derived(
    names().length === 0
      ? jobs()
      : jobs().map((job) => ({
          ...job,
          properties: Object.fromEntries(
            names().map((name) => [name, propertyOf(job, name, byPlacement[placementOf(job)])]),
          ),
        })),
  );
  return () => filled;
}

function firstTime(): (text: string) => boolean {
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it lives for one pass
  const seen = new Set<string>();
  return (text) => seen.size < seen.add(text).size;
}
