import { withoutEscapes } from '$contract/plain-text';

/** A log as a terminal would leave it: of a line that a progress bar has redrawn with `\r`, only the last version. */
export function displayText(raw: string): string {
  const text = withoutEscapes(raw);
  if (!text.includes('\r')) return text;
  return text
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n');
}
