import { quote } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';
import { MOST_LOG_MATCHES, type LogMatch } from '../../contract/jobs';
import { withoutEscapes } from '../../contract/common';

/** Searches a log where it is, for plain text in any case. A progress bar's redrawings count as lines. */
export async function searchLog(shell: Shell, path: string, text: string): Promise<LogMatch[]> {
  const script = `[ -r ${quote(path)} ] || { echo ${quote(`${path} cannot be read`)} >&2; exit 1; }
LC_ALL=C tr '\\r\\000' '\\n\\n' <${quote(path)} | LC_ALL=C grep -abiF -m ${MOST_LOG_MATCHES} -e ${quote(text)} | cut -c 1-400`;
  const output = await runForText(shell, { label: 'Searching the log', script, bulk: true, timeoutSeconds: 600 });
  return [...output.matchAll(/^(\d+):(.*)$/gm)].map(([, offset, line = '']) => ({
    offset: Number(offset),
    line: withoutEscapes(line),
  }));
}
