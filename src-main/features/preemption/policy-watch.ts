import { join } from 'node:path';
import { z } from 'zod';
import type { Cluster } from '../clusters/cluster';
import { describePolicy, describeRisk, KIND_WORDS } from '../../contract/preemption';
import type { PolicyChange, PreemptionPolicy, SeenPolicy } from '../../contract/preemption';
import { epochSeconds } from '../../contract/common';
import { VersionedFile } from '../../platform/storage/versioned-file';

const CHANGE_SHOWN_SECONDS = 14 * 86_400;

const schema = z.object({
  /** The machine that the rules are from, since a profile can be pointed at another. */
  source: z.string(),
  /** The rules in words, by their subject. */
  rules: z.record(z.string(), z.string()),
  change: z.object({ at: z.number(), lines: z.array(z.string()) }).nullable(),
});
type Rules = z.output<typeof schema>['rules'];

/** What could not be read is left out, so that a database that is down does not look like a change. */
function rulesOf(policy: PreemptionPolicy): Rules {
  const classes = policy.classes.filter(({ preemptible }) => preemptible !== null);
  return Object.fromEntries([
    ...(policy.enabled === null ? [] : [['', describePolicy(policy)] as const]),
    ...classes.map(({ kind, name, ...risk }) => {
      const subject = `${KIND_WORDS[kind]} ${name}`;
      return [subject, describeRisk(risk, kind, `A job of the ${subject}`)] as const;
    }),
  ]);
}

/** Reads a cluster's rules, and tells how they differ from those that any process saw last. */
export async function readAndCompare(home: string, cluster: Cluster): Promise<SeenPolicy> {
  const policy = await (await cluster.scheduler()).preemption();
  if (cluster.summary().detected?.capabilities.preempts === false) return { ...policy, change: null };
  const format = { label: 'The rules of preemption', version: 1, schema };
  const file = new VersionedFile(join(home, 'cache', `preemption-${cluster.id}.json`), format);
  const [source, rules] = [cluster.profile.ssh?.host ?? '', rulesOf(policy)];
  const saved = await file
    .update((last) => {
      const before = last?.source === source ? last : { rules: {} as Rules, change: null };
      const lines = Object.entries(rules).flatMap(([subject, words]) =>
        (before.rules[subject] ?? words) === words ? [] : words,
      );
      const change: PolicyChange | null = lines.length > 0 ? { at: epochSeconds(), lines } : before.change;
      return { source, rules: { ...before.rules, ...rules }, change };
    })
    .catch(() => null);
  const change = saved?.change ?? null;
  return { ...policy, change: change && epochSeconds() - change.at < CHANGE_SHOWN_SECONDS ? change : null };
}
