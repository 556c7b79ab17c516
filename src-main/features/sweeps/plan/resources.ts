import type { Resources } from '../../../contract/sweeps';
import { fieldError, parseDuration, parseMemory, RESOURCE_NAMES, type ResourceName } from '../../../contract/common';
import type { RunResources } from '../../../schedulers/submission';
import type { Combination } from './expand';
import type { Scope } from './scope';

/** Gives null for a text that is not of the kind that `expected` describes. */
interface Reader<T> {
  expected: string;
  read(texts: [string, ...string[]]): T | null;
}

const name: Reader<string> = { expected: 'one line', read: ([text]) => (/[\r\n]/.test(text) ? null : text) };
const list: Reader<string[]> = { expected: 'one line', read: (texts) => (/[\r\n]/.test(texts.join()) ? null : texts) };
const wholeFrom = (least: number): Reader<number> => ({
  expected: `a whole number from ${least}`,
  read: ([text]) => (/^\d+$/.test(text) && Number(text) >= least ? Number(text) : null),
});

const READERS: { [Name in ResourceName]-?: Reader<NonNullable<RunResources[Name]>> } = {
  partition: name,
  account: name,
  qos: name,
  constraint: name,
  gpuModel: list,
  types: list,
  extra: list,
  nodes: wholeFrom(1),
  tasks: wholeFrom(1),
  tasksPerNode: wholeFrom(1),
  cpus: wholeFrom(1),
  gpus: wholeFrom(0),
  memory: { expected: 'an amount such as 500M or 4G', read: ([text]) => parseMemory(text) },
  time: {
    expected: 'a time such as 00:30:00, 2-00:00:00 or 90m',
    read: ([text]) => (/^(unlimited|infinite)$/i.test(text) ? Infinity : parseDuration(text) || null),
  },
  exclusive: {
    expected: 'true or false',
    read: ([text]) => (/^(true|yes)$/i.test(text) ? true : /^(false|no)$/i.test(text) ? false : null),
  },
};

/** Gives what fills in and checks the resources of each run. One that comes out empty is left to the scheduler. Runs that ask for the same get the same object. */
export function resourceReader(resources: Resources, scope: Scope): (run: Combination) => RunResources {
  const given = RESOURCE_NAMES.flatMap((key) => {
    const sources = [resources[key] ?? []].flat();
    return sources.length > 0
      ? [{ key, fillers: sources.map((source) => scope.text(source, `resources.${key}`)) }]
      : [];
  });
  const read = (run: Combination): RunResources => {
    const values: Record<string, unknown> = {};
    for (const { key, fillers } of given) {
      const [first, ...others] = fillers.map((fill) => fill(run).trim()).filter(Boolean);
      if (first === undefined) continue;
      values[key] = READERS[key].read([first, ...others]);
      if (values[key] !== null) continue;
      throw fieldError(`resources.${key}`, `must be ${READERS[key].expected}, not ${JSON.stringify(first)}.`);
    }
    return values;
  };
  const all = given.flatMap(({ fillers }) => fillers);
  const known = new Map<string, RunResources>();
  return (run) => {
    let key = '';
    for (const fill of all) key += `${fill(run)}\0`;
    let values = known.get(key);
    if (!values) known.set(key, (values = read(run)));
    return values;
  };
}
