import { compareNaturally } from '$contract/jobs';
import type { PreemptionClass } from '$contract/preemption';

/** Classes that have the same rules share a box, so that 40 partitions still make a small picture. */
export interface Box {
  names: string[];
  /** How many levels it is below those that nothing preempts. */
  depth: number;
  sample: PreemptionClass;
}

export interface PolicyGraph {
  boxes: Box[];
  /** From the preemptor's box to the victim's. */
  arrows: [from: Box, to: Box][];
  /** Those that neither preempt nor are preempted. */
  apart: string[];
}

export function graphOf(classes: PreemptionClass[]): PolicyGraph {
  const victimsOf = (name: string): string[] =>
    classes.flatMap((other) => (other.preemptedBy.includes(name) ? other.name : []));
  const byRules = new Map<string, Box>();
  const apart: string[] = [];
  for (const sample of [...classes].sort((a, b) => compareNaturally(a.name, b.name))) {
    const { name, kind: _kind, ...risk } = sample;
    const key = JSON.stringify([risk, victimsOf(name)]);
    if (risk.preemptedBy.length + victimsOf(name).length === 0) apart.push(name);
    else if (!byRules.get(key)?.names.push(name)) byRules.set(key, { names: [name], depth: 0, sample });
  }
  const boxes = [...byRules.values()];
  const arrows = boxes.flatMap((to) =>
    boxes.flatMap((from): PolicyGraph['arrows'] =>
      from !== to && to.sample.preemptedBy.includes(from.sample.name) ? [[from, to]] : [],
    ),
  );
  // Slurm refuses rules with a loop. The bound is for any that it lets through.
  for (let round = 1; round < boxes.length; round += 1)
    for (const [from, to] of arrows) to.depth = Math.min(boxes.length - 1, Math.max(to.depth, from.depth + 1));
  return { boxes, arrows, apart };
}
