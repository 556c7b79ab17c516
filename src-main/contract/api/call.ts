import { z } from 'zod';
import { isNot } from '../common';
import { JOB_ID } from '../jobs';

interface Call<Input extends z.ZodType, Output> {
  input: Input;
  /** Never set: it only carries the type. */
  output?: Output;
}

/** Declares a call of the API: `takes({ cluster }).gives<Job[]>()`. */
export function takes<Shape extends z.ZodRawShape>(shape: Shape) {
  return { gives: <Output>(): Call<z.ZodObject<Shape>, Output> => ({ input: z.object(shape) }) };
}

export const cluster = z.string();
export const sweep = z.string();
export const jobId = z.string().regex(JOB_ID, isNot('a job id'));
export const run = z.int().min(0);
export const runSubject = z.object({ sweep, run, attempt: z.int().min(1).optional() });
/** Logs and telemetry belong to a job, or to a run of a sweep: by default to its latest attempt. */
export const subject = z.union([z.object({ cluster, job: jobId }), runSubject]);
export type Subject = z.output<typeof subject>;
export const oneLine = z.string().regex(/^.+$/, 'must be one line');
