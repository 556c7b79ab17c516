import { parentPath } from '../../contract/files';
import { NEAREST_EXISTING } from '../../platform/connection/files';
import { words } from '../../platform/connection/quote';
import { runForText, type Shell } from '../../platform/connection/shell';

/** Why a job's log cannot be written. `path` is the file or the folder at fault. */
export interface LogObstacle {
  kind: 'missing' | 'closed' | 'folder';
  path: string;
}

/** The first among these files, as the login node sees them now. */
export async function findLogObstacle(shell: Shell, files: string[]): Promise<LogObstacle | null> {
  if (files.length === 0) return null;
  const script = `for file in ${words(files)}; do
${NEAREST_EXISTING}
if [ -d "$file" ]; then printf 'folder %s' "$file"
elif [ "$nearest" = "$file" ] || [ "$nearest" = "\${file%/*}" ]; then [ -w "\${nearest:-/}" ] && continue; printf 'closed %s' "\${nearest:-/}"
elif [ -d "$nearest" ] && [ ! -x "$nearest" ]; then printf 'closed %s' "$nearest"
else printf 'missing %s' "$file"
fi
break
done`;
  const said = await runForText(shell, { label: 'Looking for the output folder', script });
  const [, kind, path = ''] = /^(\w+) (.*)/s.exec(said) ?? [];
  if (kind === 'missing') return { kind, path: parentPath(path) };
  return kind === 'closed' || kind === 'folder' ? { kind, path } : null;
}
