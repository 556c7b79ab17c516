import type { TelemetryStream } from '../../../contract/telemetry';

export interface Span {
  from: number;
  to: number;
}

/** New York's distance from UTC, in summer and in winter. */
const OFFSETS = [4 * 3600, 5 * 3600];
/** A recording may begin or end this far from its job, and still be on the same clock. */
const SLACK_SECONDS = 900;

export function spanOf(streams: TelemetryStream[]): Span | null {
  return streams.reduce<Span | null>((span, { startedAt: from, durationSeconds }) => {
    if (from === null) return span;
    const to = from + durationSeconds;
    return { from: Math.min(from, span?.from ?? from), to: Math.max(to, span?.to ?? to) };
  }, null);
}

/**
 * The dataset's GPU stamps are New York's wall clock, stored as if UTC. That is undocumented, so it is never assumed: this
 * gives the seconds to add only where the job's own times show them, 0 where the clocks agree, and else null.
 */
export function clockOffset(recorded: Span, job: Span): number | null {
  const liesWithin = (offset: number): boolean =>
    recorded.from + offset >= job.from - SLACK_SECONDS && recorded.to + offset <= job.to + SLACK_SECONDS;
  const startsWith = (offset: number): boolean => Math.abs(recorded.from + offset - job.from) <= SLACK_SECONDS;
  if (liesWithin(0) || startsWith(0)) return 0;
  const within = OFFSETS.filter(liesWithin);
  return OFFSETS.find(startsWith) ?? (within.length === 1 ? (within[0] ?? null) : null);
}
