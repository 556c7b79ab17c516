import { goalOf, type Objective, type Ranked, type Run, type SweepDefinition } from '$contract/sweeps';

export interface Progress {
  name: string;
  /** By seconds since the first run started. */
  points: { x: number; y: number; run: number }[];
  best: { x: number; y: number }[];
}

export function progressOf(ranked: Ranked[], runs: Run[], objective: Objective): Progress {
  const { name, sign } = goalOf(objective);
  const start = runs.reduce((first, { startedAt }) => Math.min(first, startedAt ?? Infinity), Infinity);
  const points = ranked
    .filter(({ isFlattered }) => !isFlattered)
    .map(({ runs: own, mean }) => ({
      x: own.reduce((last, index) => Math.max(last, runs[index]?.endedAt ?? start), start) - start,
      y: mean,
      run: own[0] ?? 0,
    }))
    .sort((a, b) => a.x - b.x);
  let loss = Infinity;
  return { name, points, best: points.map(({ x, y }) => ({ x, y: sign * (loss = Math.min(loss, sign * y)) })) };
}

/** The sweep of this one configuration, with all its seeds and repeats. */
export function pinnedTo(definition: SweepDefinition, { parameters }: Ranked): SweepDefinition {
  const { search: _search, earlyStop: _earlyStop, ...rest } = definition;
  const isFree = (name: string): boolean => !Object.hasOwn(parameters, name);
  const names = [...new Set([...Object.keys(parameters), ...Object.keys(definition.parameters)])];
  const [row = {}] = definition.table;
  return {
    ...rest,
    parameters: Object.fromEntries(
      names.map((name) => {
        const given = definition.parameters[name];
        return [name, isFree(name) && given ? given : { values: [parameters[name] ?? ''], raw: given?.raw }];
      }),
    ),
    table: Object.keys(row).every(isFree) ? definition.table : [],
    zip: definition.zip.filter((group) => group.every(isFree)),
    exclude: definition.exclude.filter((rule) =>
      Object.entries(rule).every(([name, values]) => isFree(name) || values.includes(parameters[name] ?? '')),
    ),
  };
}
