import type { LucideIcon } from '@lucide/svelte';
import Ban from '@lucide/svelte/icons/ban';
import CircleCheck from '@lucide/svelte/icons/circle-check';
import CircleDashed from '@lucide/svelte/icons/circle-dashed';
import CircleQuestionMark from '@lucide/svelte/icons/circle-question-mark';
import Clock from '@lucide/svelte/icons/clock';
import Hand from '@lucide/svelte/icons/hand';
import Hourglass from '@lucide/svelte/icons/hourglass';
import MemoryStick from '@lucide/svelte/icons/memory-stick';
import OctagonX from '@lucide/svelte/icons/octagon-x';
import Pause from '@lucide/svelte/icons/pause';
import Play from '@lucide/svelte/icons/play';
import Scissors from '@lucide/svelte/icons/scissors';
import ServerCrash from '@lucide/svelte/icons/server-crash';
import TimerOff from '@lucide/svelte/icons/timer-off';
import Zap from '@lucide/svelte/icons/zap';
import type { RunState } from '$contract/sweeps';

export type Tone = 'running' | 'waiting' | 'good' | 'bad' | 'quiet' | 'odd';

/** Each state has a word and a shape of its own, so that colour is never the only sign. In order of progress. */
export const STATE_LOOKS: Record<RunState, { label: string; icon: LucideIcon; tone: Tone }> = {
  completed: { label: 'Completed', icon: CircleCheck, tone: 'good' },
  pruned: { label: 'Pruned', icon: Scissors, tone: 'quiet' },
  failed: { label: 'Failed', icon: OctagonX, tone: 'bad' },
  timeout: { label: 'Timed out', icon: TimerOff, tone: 'bad' },
  'out-of-memory': { label: 'Out of memory', icon: MemoryStick, tone: 'bad' },
  'node-failed': { label: 'Node failed', icon: ServerCrash, tone: 'bad' },
  preempted: { label: 'Preempted', icon: Zap, tone: 'odd' },
  cancelled: { label: 'Cancelled', icon: Ban, tone: 'quiet' },
  unknown: { label: 'Unknown', icon: CircleQuestionMark, tone: 'quiet' },
  completing: { label: 'Completing', icon: Hourglass, tone: 'running' },
  running: { label: 'Running', icon: Play, tone: 'running' },
  suspended: { label: 'Suspended', icon: Pause, tone: 'odd' },
  pending: { label: 'Pending', icon: Clock, tone: 'waiting' },
  held: { label: 'Held', icon: Hand, tone: 'odd' },
  unsent: { label: 'Unsent', icon: CircleDashed, tone: 'quiet' },
};

export type Counts = Partial<Record<RunState, number>>;

/** The states that occur, in order of progress. */
export function presentStates(counts: Counts): { state: RunState; count: number }[] {
  const states = Object.keys(STATE_LOOKS) as RunState[];
  return states.map((state) => ({ state, count: counts[state] ?? 0 })).filter(({ count }) => count > 0);
}

export function describeCounts(counts: Counts): string {
  return presentStates(counts)
    .map(({ state, count }) => `${count.toLocaleString('en')} ${STATE_LOOKS[state].label.toLowerCase()}`)
    .join(', ');
}

/** What a cell of counts is measured by: the figures, with spaces for their icons. */
export function countsCellText(counts: Counts | null): string {
  return presentStates(counts ?? {})
    .map(({ count }) => `    ${count.toLocaleString('en')}`)
    .join('');
}
