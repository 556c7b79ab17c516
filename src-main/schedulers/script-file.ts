import { quote, words } from '../platform/connection/quote';

const MOST_BYTES = 2 ** 20;

/** Shell that prints the first of these files that is a script, if any is. */
export const printFirstScript = (workdir: string | null, files: string[]): string =>
  `cd ${quote(workdir ?? '.')} 2>/dev/null && for file in ${words(files)}; do
  [ -f "$file" ] && [ "$(head -c 2 "$file")" = '#!' ] && head -c ${MOST_BYTES} "$file" && break
done; :`;
