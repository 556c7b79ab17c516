import { inputError, toProblem, validate, type Problem } from '../common';
import type { Bridge } from './bridge';
import { CALLS, type CallName, type Handlers } from './calls';

/** Checks a call's input, runs its handler, and turns whatever that throws into a reply. */
export function dispatchTo(handlers: Handlers, onFailure: (name: string, problem: Problem) => void): Bridge['call'] {
  return async (name, input) => {
    try {
      if (!Object.hasOwn(CALLS, name)) throw inputError(`There is no call "${name}".`);
      const handler = handlers[name as CallName] as (input: unknown) => unknown;
      return { ok: true, value: (await handler(validate(CALLS[name as CallName].input, input))) ?? null };
    } catch (error) {
      const problem = toProblem(error);
      onFailure(name, problem);
      return { ok: false, problem };
    }
  };
}
