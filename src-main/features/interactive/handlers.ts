import { posix } from 'node:path';
import { defaultConfigFile } from '../../platform/connection/ssh/config-file';
import { openBrowser, openOnDesktop } from '../../platform/open-address';
import type { Handlers } from '../../contract/api/calls';
import type { INTERACTIVE_CALLS } from '../../contract/api/interactive';
import { failure } from '../../contract/common';
import type { Place } from '../../contract/interactive';
import type { Interactive } from './interactive';
import { openPage } from './pages';
import { findServedPages } from './served-pages';
import { SSH_SERVER } from './tunnels';

export function interactiveHandlers(interactive: Interactive): Handlers<typeof INTERACTIVE_CALLS> {
  const { access, terminals, forwards, jobs, entryFile } = interactive;
  const { home, clusters, inspector } = interactive.around;

  async function titleOf({ cluster, folder, job, worker, interactive: id }: Place): Promise<string> {
    const { title } = clusters.get(cluster);
    const own = id ? (await jobs.get(id)).name : job ? `Job ${job}` : (worker ?? (folder && posix.basename(folder)));
    return own ? `${own} · ${title}` : title;
  }

  return {
    listTerminals: () => terminals.list(),
    openTerminal: async ({ place, replaces, signsInAgain }) =>
      terminals.open(
        place,
        await titleOf(place),
        async (terminal, signal) => {
          await clusters.connect(place.cluster);
          return {
            typed: place.interactive && (await jobs.commandOf(place.interactive)),
            process: await access
              .start(place, { label: 'Opening a terminal', terminal, signal, signsInAgain })
              .catch(async (error: unknown) => {
                throw await jobs.explained(place.interactive, error);
              }),
          };
        },
        replaces,
      ),
    readTerminal: ({ id }) => {
      const { text, end } = terminals.get(id);
      return { text, end };
    },
    confirmTerminal: ({ id, end }) => terminals.get(id).confirm(end),
    writeTerminal: ({ id, text, isBinary }) => terminals.get(id).write(Buffer.from(text, isBinary ? 'latin1' : 'utf8')),
    resizeTerminal: ({ id, size }) => terminals.get(id).resize(size),
    closeTerminal: ({ id }) => terminals.close(id),

    startInteractive: ({ cluster, kind, definition }) => jobs.start(clusters.get(cluster), kind, definition),
    debugRun: ({ sweep, run, acceptsSetup }) => jobs.debug(sweep, run, acceptsSetup),
    listInteractive: ({ cluster, fresh }) => jobs.list(clusters.get(cluster), fresh),
    openInteractive: ({ id, signsInAgain }) => openPage(interactive, id, signsInAgain),

    listForwards: () => forwards.list(),
    forwardPort: ({ port, localPort, ...address }) => forwards.open(address, { port }, localPort),
    stopForward: ({ localPort }) => forwards.close((forward) => forward.localPort === localPort),
    findServedPages: ({ subject, nodes }) => findServedPages(inspector, subject, nodes),

    saveSshEntry: async (address) => {
      const { localPort } = await forwards.open(address, SSH_SERVER);
      const entry = await interactive.sshEntryOf(address, [
        'HostName 127.0.0.1',
        `Port ${localPort}`,
        'ProxyCommand none',
      ]);
      await entryFile.save(entry);
      const editorUrl = `vscode://vscode-remote/ssh-remote+${entry.host}?windowId=_blank`;
      return { ...entry, configFile: defaultConfigFile(), missingLine: await entryFile.missingLine(), editorUrl };
    },
    includeSshEntries: () => entryFile.include(),
    openAddress: async ({ url }) => {
      if (!(await (url.startsWith('http') ? openBrowser(url, home) : openOnDesktop(url))))
        throw failure('This desktop has no program to open addresses with.', { hint: 'Install xdg-utils.' });
    },
  };
}
