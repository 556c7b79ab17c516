import { JobdeckError, type Problem } from './problem';

/** The last value that could be read, and why there is no newer one. */
export interface Reading<Value> {
  value: Value | null;
  updatedAt: number | null;
  problem: Problem | null;
}

/** For callers that have no way to show an answer's age. */
export function currentValue<Value>({ value, problem }: Reading<Value>): Value {
  if (problem || value === null) throw JobdeckError.from(problem ?? { kind: 'failed', message: 'Nothing was read.' });
  return value;
}
