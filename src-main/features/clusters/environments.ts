import { quote } from '../../platform/connection/quote';
import { runSections, type Shell } from '../../platform/connection/shell';
import type { Environments } from '../../contract/clusters';
import { compareNaturally } from '../../contract/jobs';

/** `module` is a shell function, which only a login shell has. Both kinds of it list on stderr. */
const MODULES = `bash -lc 'command -v module >/dev/null || exit; echo "<modules>"; LMOD_PAGER=cat MODULES_PAGER=cat module -t avail' 2>&1 || :`;
/** conda and its kin note every environment in this file, so none has to be started. */
const CONDA = `{ cat ~/.conda/environments.txt; ls -d ~/.conda/envs/* ~/*conda*/envs/* ~/*forge*/envs/* ~/micromamba/envs/* ~/.local/share/mamba/envs/*; } 2>/dev/null |
  while IFS= read -r folder; do [ ! -d "$folder/conda-meta" ] || printf '%s\\n' "$folder"; done
if command -v conda >/dev/null || grep -qs '>>> conda initialize' ~/.bashrc; then echo conda
elif command -v micromamba >/dev/null || grep -qs '>>> mamba initialize' ~/.bashrc; then echo micromamba; fi`;

function parseEnvironments({ modules, conda }: Record<'modules' | 'conda', string>): Environments {
  const names = (modules.split('<modules>\n')[1] ?? '')
    .split('\n')
    .map((line) => line.replace(/\(.*|\s+<.*/, '').trim())
    .filter((line) => /^[\w+][\w.+@/-]*[^/]$|^\w$/.test(line) && !line.endsWith(':'));
  const lines = [...new Set(conda.split('\n'))];
  const tool = lines.find((line) => line === 'conda' || line === 'micromamba');
  const activation = (folder: string): string =>
    tool
      ? `${tool} activate ${quote(folder)}`
      : `export CONDA_PREFIX=${quote(folder)} PATH=${quote(`${folder}/bin`)}:$PATH`;
  return {
    modules: [...new Set(names)].sort(compareNaturally),
    conda: lines
      .filter((line) => line.startsWith('/'))
      .map((folder) => ({ name: folder.slice(folder.lastIndexOf('/') + 1), line: activation(folder) })),
  };
}

/** What a cluster offers for a sweep's set-up. */
export async function listEnvironments(shell: Shell): Promise<Environments> {
  return parseEnvironments(
    await runSections(shell, 'Listing modules and environments', { modules: MODULES, conda: CONDA }),
  );
}
