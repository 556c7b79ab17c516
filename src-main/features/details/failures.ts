import type { Explanation } from '../../contract/details';
import { LAUNCH_FAILED, type Job } from '../../contract/jobs';
import { formatBytes, formatDuration } from '../../contract/common';
import type { LogObstacle } from './log-obstacle';

type Words = [summary: string, advice: string | null];

const SIGNALS: Record<number, Words | undefined> = {
  1: ['a hang-up (SIGHUP)', null],
  2: ['an interrupt (SIGINT)', null],
  4: ['an illegal instruction (SIGILL)', 'The program may have been built for a newer CPU than this node has.'],
  6: ['an abort (SIGABRT)', 'The program stopped itself, as after a failed assertion.'],
  7: ['a bus error (SIGBUS)', 'A mapped file may have changed, or shared memory may be full.'],
  8: ['an arithmetic fault (SIGFPE)', null],
  9: ['SIGKILL', 'That is often the doing of the kernel, when memory runs out.'],
  11: ['a segmentation fault (SIGSEGV)', 'The program touched memory that is not its own.'],
  13: ['a broken pipe (SIGPIPE)', null],
  15: ['SIGTERM', null],
};
const CODES: Record<number, Words | undefined> = {
  126: ['a command could not be executed', 'Check its permissions, and its #! line.'],
  127: ['a command was not found', 'Check its spelling, and that its module or environment is loaded.'],
};
/** Causes that only the program's own words tell. */
const COMPLAINTS: [RegExp, ...Words][] = [
  [/(CUDA|HIP)[\w: ]* out of memory/i, 'The GPU ran out of memory.', 'Use a smaller batch, or a GPU with more memory.'],
  [
    /oom[-_]kill|[Ee]xceeded (job |virtual )?memory limit|\bMemoryError\b|std::bad_alloc|Cannot allocate memory/,
    'It ran out of memory.',
    'Ask for more.',
  ],
  [/Disk quota exceeded|No space left on device/, 'The disk, or your quota on it, is full.', null],
  [/\$'[^']*\\r'|\^M: bad interpreter/, 'The script has Windows line ends.', 'Convert it with dos2unix.'],
];

function wordsForObstacle({ kind, path }: LogObstacle): Words {
  if (kind === 'missing')
    return [
      `The folder for its output, ${path}, does not exist.`,
      'The scheduler did not make it. Make it before you submit.',
    ];
  const cause = kind === 'folder' ? `${path} is a folder` : `you may not write to ${path}`;
  return [`Its output file could not be opened: ${cause}.`, 'Name another file for its output and errors.'];
}

function wordsFor(job: Job, errors: string, obstacle: LogObstacle | null): Words {
  const { state, exitCode, timeLimitSeconds: limit, memoryBytes } = job;
  if (state === 'timeout')
    return [
      `It reached its time limit${limit ? ` of ${formatDuration(limit)}` : ''}.`,
      'Ask for more time, or save checkpoints.',
    ];
  if (state === 'out-of-memory')
    return [`It needed more than its ${memoryBytes ? `${formatBytes(memoryBytes)} of ` : ''}memory.`, 'Ask for more.'];
  if (state === 'preempted')
    return ['It was stopped to free resources for another job.', 'It did nothing wrong, and can be submitted again.'];
  if (state === 'node-failed') return ['Its node failed.', 'It did nothing wrong, and can be submitted again.'];
  if (obstacle) return wordsForObstacle(obstacle);
  if (job.reason === LAUNCH_FAILED)
    return [
      'Its node could not launch it, so its script never ran.',
      'Most often a file for its output, errors or input cannot be opened there. Check the paths, and your quota.',
    ];
  const [, complaint, advice = null] = COMPLAINTS.find(([pattern]) => pattern.test(errors)) ?? [];
  if (complaint) return [complaint, advice];
  // A shell reports the signal that ended its last command as 128 plus its number.
  const signal = job.signal ?? (exitCode !== null && SIGNALS[exitCode - 128] ? exitCode - 128 : null);
  if (signal !== null)
    return [`It was ended by ${SIGNALS[signal]?.[0] ?? `signal ${signal}`}.`, SIGNALS[signal]?.[1] ?? null];
  if (exitCode === null) return [`${job.reason ?? 'It failed, and the scheduler gives no cause'}.`, null];
  const meaning = CODES[exitCode];
  return [`It exited with code ${exitCode}${meaning ? `: ${meaning[0]}` : ''}.`, meaning?.[1] ?? null];
}

/** `errors` is the end of its stderr. */
export function explainFailure(job: Job, errors: string, obstacle: LogObstacle | null): Explanation {
  const [summary, advice] = wordsFor(job, errors, obstacle);
  return { summary, advice, isStuck: false, priority: [], errors };
}
