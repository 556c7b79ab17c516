import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { inputError, type JobdeckError } from './problem';

/** The candidate that `word` is most likely a misspelling of, as a question; undefined if none is near. */
export function didYouMean(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const best =
    candidates.find((name) => name.toLowerCase() === word.toLowerCase()) ??
    candidates.find((name) => word.length > 2 && name.startsWith(word)) ??
    closest(word, candidates);
  const near = distance(word.toLowerCase(), best.toLowerCase()) <= Math.max(2, word.length / 3);
  return near || best.startsWith(word) ? `Did you mean "${best}"?` : undefined;
}

/** An error in one field of the input. The message starts with the field, so that it stands alone. */
export function fieldError(field: string, complaint: string, hint?: string): JobdeckError {
  return inputError(`${field} ${complaint}`, { field, hint });
}

type KnownKeys = (path: readonly PropertyKey[]) => string[];

function describe(issue: z.core.$ZodIssue, knownKeysAt: KnownKeys): JobdeckError {
  // A profile's fields are named alike in every call that carries one.
  const path = issue.path.map(String).filter((key, place) => place > 0 || key !== 'settings');
  if (issue.code === 'unrecognized_keys') {
    const key = issue.keys[0] ?? '';
    const known = knownKeysAt(issue.path);
    const hint = didYouMean(key, known) ?? `The keys here are ${known.join(', ')}.`;
    return fieldError([...path, key].join('.'), 'is not a known key.', hint);
  }
  const message = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue).message : issue.message;
  // Our own messages continue the field's name; the library's are sentences.
  const complaint = /^[a-z]/.test(message) ? `${message}.` : `is not valid. ${message}.`;
  return path.length > 0 ? fieldError(path.join('.'), complaint) : inputError(`The input ${complaint}`);
}

/** Checks input against a schema, and words the first fault for people. */
export function validate<T extends z.ZodType>(schema: T, input: unknown, knownKeysAt: KnownKeys = () => []) {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  // A misspelt key explains the "is required" that comes with it.
  const issue = result.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? result.error.issues[0];
  throw issue ? describe(issue, knownKeysAt) : result.error;
}
