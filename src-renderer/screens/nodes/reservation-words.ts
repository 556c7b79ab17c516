import type { Reservation } from '$contract/nodes';
import { formatInstant } from '../../ui/format';

export const isOver = ({ endsAt }: Reservation, now: number): boolean => endsAt !== null && endsAt <= now;

/** Rounded down, since it is read as the time that a job still has. */
export function roughSpan(seconds: number): string {
  const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
  const parts = days ? [`${days} d`, hours && `${hours} h`] : [hours && `${hours} h`, minutes && `${minutes} min`];
  return parts.filter(Boolean).join(' ') || 'under a minute';
}

export const describeStart = ({ startsAt }: Reservation, now: number): string =>
  startsAt <= now ? 'under way' : `in ${roughSpan(startsAt - now)}`;

export const describePeriod = ({ startsAt, endsAt }: Reservation): string =>
  endsAt === null ? `from ${formatInstant(startsAt)}` : `${formatInstant(startsAt)} to ${formatInstant(endsAt)}`;
