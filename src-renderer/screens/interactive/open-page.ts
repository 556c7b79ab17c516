import { api } from '../../state/core';
import { interactive } from '../../state/interactive.svelte';
import { toasts } from '../../state/toasts.svelte';

/** Opens a page in the user's browser, where it has no way back to this one. `find` may take minutes. */
export async function openPage(find: (signsInAgain: boolean) => Promise<string>): Promise<void> {
  // A browser opens a tab only right after a click.
  const tab = window.jobdeck ? null : window.open();
  if (tab) [tab.opener, tab.document.title] = [null, 'Waiting for the job…'];
  try {
    const url = await interactive.withSession((signsInAgain) => {
      if (signsInAgain) tab?.close();
      return find(signsInAgain);
    });
    if (url === null) tab?.close();
    else if (window.jobdeck) await api.openAddress({ url });
    else if (tab && !tab.closed) tab.location.replace(url);
    else toasts.say('It is ready. Press Open once more.');
  } catch (error) {
    tab?.close();
    toasts.report(error);
  }
}

export const openPort = (cluster: string, job: string, port: number, path = '/'): Promise<void> =>
  openPage(async (signsInAgain) => {
    const { localPort } = await api.forwardPort({ cluster, job, port, signsInAgain });
    return `http://127.0.0.1:${localPort}${path}`;
  });
