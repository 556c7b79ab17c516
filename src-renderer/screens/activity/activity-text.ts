import type { ActivityEntry } from '$contract/clusters';
import { withoutEscapes } from '$contract/common';

export function statusOf({ status, exitCode }: ActivityEntry): string {
  if (status === 'exited') return exitCode === 0 ? 'Done' : `Exit ${exitCode ?? ''}`;
  return status === 'running' ? 'Running' : 'Failed';
}

/** Field separators are shown by their signs, since dropping them would misquote the command. */
export function readable(text: string): string {
  return withoutEscapes(text.replaceAll('\x1f', '␟').replaceAll('\x1e', '␞').replaceAll('\0', '␀'));
}

/** The line that says most about a script: its first that does more than prepare. */
export function gistOf({ command }: ActivityEntry): string {
  const lines = command.split('\n');
  return readable(lines.find((line) => !/^(unset |export |set -|[a-z]+=|\[ )/.test(line)) ?? lines[0] ?? '').slice(
    0,
    300,
  );
}

/** For showing an admin. */
export function transcriptOf(entries: ActivityEntry[]): string {
  const describe = (entry: ActivityEntry): string =>
    `# ${new Date(entry.startedAt * 1000).toISOString()}  ${entry.label}: ${statusOf(entry)}, ${entry.milliseconds ?? '?'} ms\n` +
    readable(`${entry.command}\n${entry.output.trimEnd().replace(/^(?=.)/gm, '> ')}`);
  return entries.map(describe).join('\n\n');
}
