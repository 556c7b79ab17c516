import { formatDuration } from '$contract/common';

export function formatAge(seconds: number): string {
  if (seconds < 5) return 'just now';
  if (seconds < 60) return `${Math.floor(seconds / 5) * 5} s ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h ago` : `${Math.floor(seconds / 86400)} days ago`;
}

const instantFormat = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function formatInstant(epochSeconds: number | null): string {
  return epochSeconds === null ? '' : instantFormat.format(epochSeconds * 1000);
}

export function formatSpan(seconds: number | null): string {
  return seconds === null ? '' : formatDuration(seconds);
}

export function formatNames(names: readonly string[]): string {
  return names.length > 2 ? `${names[0] ?? ''} +${names.length - 1}` : names.join(', ');
}

export function describeParameters({ parameters }: { parameters: Record<string, string> }): string {
  return Object.entries(parameters)
    .map(([name, value]) => `${name}=${value}`)
    .join('  ');
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Text that is no number becomes a fraction, which the core refuses by the field's name. NaN would not survive JSON. */
export const numberIn = (text: string): number =>
  text.trim() === '' || Number.isNaN(Number(text)) ? 0.5 : Number(text);
