/** `input` is the user's to correct, `connection` and `sign-in` concern the link, and `failed` is the rest. */
export type ProblemKind = 'input' | 'connection' | 'sign-in' | 'failed';

/** An error as plain data, so that it crosses process boundaries whole. */
export interface Problem {
  kind: ProblemKind;
  /** What failed and why. */
  message: string;
  /** What to try. */
  hint?: string;
  /** The input at fault, such as `resources.time`. */
  field?: string;
  command?: string;
  output?: string;
}

export type ProblemDetails = Omit<Problem, 'kind' | 'message'>;

export class JobdeckError extends Error {
  readonly problem: Problem;

  constructor(kind: ProblemKind, message: string, details: ProblemDetails = {}) {
    super(message);
    this.name = 'JobdeckError';
    this.problem = { ...details, kind, message };
  }

  static from(problem: Problem): JobdeckError {
    return new JobdeckError(problem.kind, problem.message, problem);
  }
}

export function inputError(message: string, details?: ProblemDetails): JobdeckError {
  return new JobdeckError('input', message, details);
}

export function failure(message: string, details?: ProblemDetails): JobdeckError {
  return new JobdeckError('failed', message, details);
}

export function toProblem(error: unknown): Problem {
  if (error instanceof JobdeckError) return error.problem;
  return { kind: 'failed', message: error instanceof Error ? error.message : String(error) };
}

/** Whether it lasts just as long as the link is down. */
export function isLinkProblem(problem: Problem | null | undefined): boolean {
  return problem?.kind === 'connection' || problem?.kind === 'sign-in';
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return typeof error === 'object' && error !== null && 'code' in error && typeof error.code === 'string'
    ? error.code
    : undefined;
}
