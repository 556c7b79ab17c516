import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { inputError, type JobdeckError, type Problem } from './problem';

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

/** Keys that are not plain words once their capitals are split off. */
const WORDS: Record<string, string> = {
  cpus: 'number of CPUs',
  gpus: 'number of GPUs',
  nodes: 'number of nodes',
  tasks: 'number of tasks',
  time: 'time limit',
  workdir: 'working folder',
  root: 'folder for sweeps',
  jump: 'jump host',
  pollSeconds: 'refresh interval',
  intervalSeconds: 'sampling interval',
  sinceSeconds: 'time span',
  warnSeconds: 'warning time',
  maxConcurrent: 'limit on running jobs',
  maxAttempts: 'limit on attempts',
  onPreempt: 'preemption setting',
  after: 'dependency',
  each: 'list of shared parameters',
  on: 'list of causes',
  'retry.max': 'limit on retries',
  'retry.memory': 'growth of memory',
  'retry.time': 'growth of the time limit',
  pack: 'packing',
  'pack.runs': 'number of runs per job',
  'pack.parallel': 'number of runs at once',
  binds: 'list of folders to bind',
  only: 'list of tasks',
  as: 'name in the snapshot',
  from: 'starting point',
  to: 'destination',
  'batch.from': 'folder to submit from',
  exclude: 'list of exclusions',
};
/** What one entry of a list, or of a set of names, is called. */
const ENTRIES: Record<string, string> = { table: 'row', zip: 'pairing', exclude: 'exclusion', env: 'variable' };

/** `parameters.lr.step` as `the "step" of the parameter "lr"`, and `profiles.0.ssh.host` as `the host of profile 1`. */
function wordsFor(field: string): string {
  const spaced = (key: string): string => key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const entryOf = (key = ''): string => ENTRIES[key] ?? spaced(key).replace(/s$/, '');
  const [, section, name = '', part, entry] =
    /^(parameters|constants|env)\.([^]*?)(?:\.(values?|from|to|step|factor|skip|raw)(\.\d+)?)?$/.exec(field) ?? [];
  if (section) return `${entry ? 'each value of ' : part ? `the "${part}" of ` : ''}the ${entryOf(section)} "${name}"`;
  const [, list, index, rest = field] = /(\w+)\.(\d+)(?:\.|$)(.*)/.exec(field) ?? [];
  const key = rest.split('.').findLast((each) => /\D/.test(each));
  const own = key && `the ${WORDS[field] ?? WORDS[key] ?? spaced(key)}`;
  return [own, list && `${entryOf(list)} ${Number(index) + 1}`].filter(Boolean).join(' of ') || 'the input';
}

const subjectOf = (field: string): string => wordsFor(field).replace(/^./, (first) => first.toUpperCase());

/** An error in one field of the input. The message names it in plain words, so that it stands alone. */
export function fieldError(field: string, complaint: string, hint?: string): JobdeckError {
  return inputError(`${subjectOf(field)} ${complaint}`, { field: field || undefined, hint });
}

/** A problem's message with another name for its field, such as `This` below an input. */
export function renameField({ message, field = '' }: Problem, name: string): string {
  const subjects = [subjectOf(field), `"${field.split('.').at(-1) ?? ''}"`];
  const subject = subjects.find((each) => message.startsWith(`${each} `));
  const rest = message.slice(subject?.length);
  // `The template /a/b.sh cannot be read` has its own subject.
  return subject && /^ [a-z]+[ .]/.test(rest) ? name + rest : message;
}

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
};

/** For a rule that has no message of its own. */
function complaintOf(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'must be given';
  if (issue.code === 'invalid_type') return `must be ${TYPES[issue.expected] ?? 'a set of keys and values'}`;
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}${issue.origin === 'number' ? '' : ' long'}`;
  if (issue.code !== 'too_small') return 'is not valid';
  return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
}

/** A value is shown only where a number or one of a few words belongs, since free text can be a secret. */
function offender(issue: z.core.$ZodIssue): string {
  const kind = 'expected' in issue ? issue.expected : 'origin' in issue ? issue.origin : issue.code;
  const isSafe = ['number', 'int', 'boolean', 'invalid_value'].includes(kind) && /^must be [^;]*$/.test(issue.message);
  return isSafe && ['string', 'number'].includes(typeof issue.input) ? `, not ${JSON.stringify(issue.input)}` : '';
}

type KnownKeys = (path: readonly PropertyKey[]) => string[];

function describe(issue: z.core.$ZodIssue, knownKeysAt: KnownKeys): JobdeckError {
  // A profile's fields are named alike in every call that carries one.
  const path = issue.path.map(String).filter((key, index) => index > 0 || key !== 'settings');
  if (issue.code === 'unrecognized_keys') {
    const [key = '', known] = [issue.keys[0], knownKeysAt(issue.path)];
    const hint = didYouMean(key, known) ?? `The keys here are ${known.join(', ')}.`;
    return inputError(`"${key}" is not a known key.`, { field: [...path, key].join('.'), hint });
  }
  const { message } = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue;
  // A schema's message is a whole sentence, or else continues the field's name.
  if (message.endsWith('.')) return inputError(message, { field: path.join('.') });
  return fieldError(path.join('.'), `${message}${offender(issue)}.`);
}

/** A schema's message for a value that is no secret: `isNot('a job id')`. */
export const isNot = (kind: string) => ({
  error: ({ input }: { input?: unknown }) => `${JSON.stringify(input)} is not ${kind}.`,
});

/** Checks input against a schema, and words the first fault for people. */
export function validate<T extends z.ZodType>(schema: T, input: unknown, knownKeysAt: KnownKeys = () => []) {
  const result = schema.safeParse(input, { error: complaintOf, reportInput: true });
  if (result.success) return result.data;
  // A misspelt key explains the "is required" that comes with it.
  const issue = result.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? result.error.issues[0];
  throw issue ? describe(issue, knownKeysAt) : result.error;
}
