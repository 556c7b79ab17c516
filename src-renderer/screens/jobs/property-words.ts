import type { Job } from '$contract/jobs';
import { JOB_KEYS } from '$contract/nodes';
import { capitalise, formatInstant, formatSpan } from '../../ui/format';

const yesOrNo = (text: string): string => (text === 'true' ? 'Yes' : 'No');
const instant = (text: string): string => formatInstant(Number(text));
const span = (text: string): string => formatSpan(Number(text));

/** The fields of a job that no standard column shows. */
const JOB_FIELDS = new Map<string, [label: string, format?: (text: string) => string]>([
  ['schedulerState', ["Scheduler's state"]],
  ['rawId', ['Raw id']],
  ['qos', ['QOS']],
  ['mayRequeue', ['May be requeued', yesOrNo]],
  ['exitCode', ['Exit code']],
  ['signal', ['Signal']],
  ['attempts', ['Attempts']],
  ['restarts', ['Requeues']],
  ['arrayId', ['Array id']],
  ['arrayIndex', ['Array index']],
  ['command', ['Command']],
  ['message', ['Message']],
  ['predictedStartAt', ['Estimated start', instant]],
  ['endedAt', ['End time', instant]],
  ['timeLimitSeconds', ['Time limit', span]],
]);

export const isWorthAColumn = (name: string): boolean => JOB_FIELDS.has(name) || !JOB_KEYS.includes(name);

/** `gpu_model` is "GPU model", and `launchingDirectory` is "Launching directory". */
export function propertyLabel(name: string): string {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
  return JOB_FIELDS.get(name)?.[0] ?? capitalise(words.replace(/\b[cg]pu(?=s?\b)/g, (unit) => unit.toUpperCase()));
}

export function propertyText(job: Job, name: string): string {
  const [, format = (text: string) => text] = JOB_FIELDS.get(name) ?? [];
  return job.properties[name]?.map((text) => format(text)).join(' | ') ?? '';
}
