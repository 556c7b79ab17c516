import { setTimeout as delay } from 'node:timers/promises';
import { text } from 'node:stream/consumers';
import { failure, inputError } from '../../contract/common';
import { servesPage } from '../../contract/interactive';
import type { Access } from './access';
import type { Forwards } from './forwards';
import type { InteractiveJobs } from './interactive-jobs';
import type { Tunnels } from './tunnels';

const PATIENCE_MS = 180_000;
const PAUSE_MS = 500;
const PRINT_ADDRESS = 'echo "${JOBDECK_SOCKET:-$JOBDECK_PORT} $JOBDECK_TOKEN"';

interface Parts {
  access: Access;
  tunnels: Tunnels;
  forwards: Forwards;
  jobs: InteractiveJobs;
}

/** Forwards the page that an interactive job serves, and gives its address once it answers. */
export async function openPage(
  { access, tunnels, forwards, jobs }: Parts,
  id: string,
  signsInAgain: boolean,
): Promise<string> {
  const { cluster, kind, name, jobId } = await jobs.get(id);
  if (!servesPage({ kind })) throw inputError(`${id} serves no page. Open a terminal in it.`);
  try {
    // The token is made in the job, and travels over this channel alone.
    const request = { label: `Opening ${name}`, command: [PRINT_ADDRESS], signsInAgain };
    const asking = await access.start({ cluster, interactive: id }, request);
    asking.errors?.resume();
    const [where = '', token = ''] = (await text(asking.output)).trim().split(' ');
    const [address, target] = [
      { cluster, job: jobId ?? '', signsInAgain },
      /^\d+$/.test(where) ? { port: Number(where) } : { socket: where },
    ];
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(PAUSE_MS)) {
      await tunnels.prepare(address, target);
      const probe = await tunnels.connect(address, target).catch(() => null);
      if (!probe) continue;
      probe.end().resume();
      const { localPort } = await forwards.open(address, target);
      return `http://127.0.0.1:${localPort}/${kind === 'jupyter' ? 'lab' : ''}${token && `?token=${token}`}`;
    }
    throw failure(`${name} has not answered within ${PATIENCE_MS / 1000} s.`, {
      hint: 'Look at its log. It may still be starting.',
    });
  } catch (error) {
    throw await jobs.explained(id, error);
  }
}
