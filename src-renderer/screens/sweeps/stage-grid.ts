import { groupBy } from '$contract/common';
import type { Run, Sweep, SweepSummary } from '$contract/sweeps';

/** The sweeps that this one comes after, and those that come after it, each behind its predecessors. */
export function chainOf(id: string, all: SweepSummary[]): string[] {
  const before = (own: string): string[] =>
    all.find((sweep) => sweep.id === own)?.after?.ids.filter((other) => all.some((sweep) => sweep.id === other)) ?? [];
  const family = new Set([id]);
  for (const member of family) for (const sweep of all) if (sweep.after?.ids.includes(member)) family.add(sweep.id);
  const [seen, ordered] = [new Set<string>(), [] as string[]];
  const visit = (own: string): void => {
    if (seen.has(own)) return;
    seen.add(own);
    before(own).forEach(visit);
    ordered.push(own);
  };
  family.forEach(visit);
  return ordered;
}

export interface StageGrid {
  /** The parameters that pair the runs of the stages. */
  names: string[];
  labels: string[];
  /** A stage without those parameters has one cell for all rows. */
  columns: { sweep: Sweep; byLabel: Map<string, Run[]> | null }[];
}

export function stageGridOf(stages: Sweep[]): StageGrid {
  const lists = stages.flatMap(({ after }) => (after?.each ? [after.each] : []));
  const names = (lists[0] ?? []).filter((name) => lists.every((list) => list.includes(name)));
  const labelOf = ({ parameters }: Run): string => names.map((name) => parameters[name]).join(' ');
  const columns = stages.map((sweep) => ({
    sweep,
    byLabel: names.every((name) => sweep.parameterNames.includes(name)) ? groupBy(sweep.runs, labelOf) : null,
  }));
  return { names, columns, labels: [...new Set(columns.flatMap(({ byLabel }) => [...(byLabel?.keys() ?? [])]))] };
}
