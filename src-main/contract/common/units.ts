const pad = (number: number): string => String(number).padStart(2, '0');

/** `7:05`, `1:30:00` or `2-00:00:00`: the spelling that cluster users know. */
export function formatDuration(totalSeconds: number): string {
  const seconds = Math.max(0, Math.floor(totalSeconds));
  const days = Math.floor(seconds / 86400);
  const hours = Math.floor(seconds / 3600) % 24;
  const minutes = Math.floor(seconds / 60) % 60;
  if (days > 0) return `${days}-${pad(hours)}:${pad(minutes)}:${pad(seconds % 60)}`;
  return hours > 0 ? `${hours}:${pad(minutes)}:${pad(seconds % 60)}` : `${minutes}:${pad(seconds % 60)}`;
}

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, min: 60, h: 3600, d: 86400, w: 604800 };

/** Seconds in a span with units, such as `7d` or `1h30m`; null if it is not one. */
export function parseSpan(text: string): number | null {
  if (!/^(\d+(\.\d+)?\s*(min|[smhdw])\s*)+$/i.test(text)) return null;
  let seconds = 0;
  for (const [, amount, unit = ''] of text.matchAll(/([\d.]+)\s*(min|[smhdw])/gi)) {
    seconds += Number(amount) * (UNIT_SECONDS[unit.toLowerCase()] ?? 0);
  }
  return Math.round(seconds);
}

/** Seconds in `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M`, `D-H:M:S` or a span with units; null for anything else. */
export function parseDuration(text: string): number | null {
  const match = /^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$/.exec(text);
  if (!match) return parseSpan(text);
  const [days, a = 0, b, c] = match.slice(1).map((part?: string) => (part === undefined ? undefined : Number(part)));
  if (days === undefined && c === undefined) return a * 60 + (b ?? 0);
  return (days ?? 0) * 86400 + a * 3600 + (b ?? 0) * 60 + (c ?? 0);
}

/** Bytes in `4G`, `1.5 GB` or `1500` (megabytes), in powers of 1024; null for anything else. */
export function parseMemory(text: string): number | null {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([KMGTP])(?:i?B)?)?$/i.exec(text);
  if (!match) return null;
  return Math.round(Number(match[1]) * 1024 ** ('KMGTP'.indexOf((match[2] ?? 'M').toUpperCase()) + 1));
}

export function spellSeconds(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds % 3600 === 0
    ? `${seconds / 3600} h`
    : seconds % 60 === 0
      ? `${seconds / 60} min`
      : formatDuration(seconds);
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log2(Math.abs(bytes) || 1) / 10)));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 100 ? 1 : 0))} ${units[power] ?? ''}`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function epochSeconds(): number {
  return Math.floor(Date.now() / 1000);
}

/** `2026-01-31 14:05:09`, in local time. Swedish dates are ISO's. */
export const isoSecond = (at: number): string => new Date(at * 1000).toLocaleString('sv');
export const isoMinute = (at: number): string => isoSecond(at).slice(0, 16);
