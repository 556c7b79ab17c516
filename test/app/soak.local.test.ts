import { once } from 'node:events';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { createApp } from '../../src-main/app';
import { apiOver } from '../../src-main/contract/api/bridge';
import { RemoteBridge } from '../../src-main/contract/api/messages';
import { Cli } from '../support/cli';
import { openApp, scratch } from '../support/fixtures';
import { ROOT } from '../support/paths';

const KILLS = 200;
const DRAFT = JSON.parse(readFileSync(`${ROOT}test/fixtures/data-folder-1/drafts.json`, 'utf8')).sweeps.hpc;
/** Long enough for a write to take a while. */
const text = (number: number) => `${number} ${'x'.repeat(100_000)}`;

async function connect(url: string) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}socket`);
  const bridge = new RemoteBridge((message) => socket.send(JSON.stringify(message)));
  socket.on('message', (data) => bridge.receive(JSON.parse(String(data))));
  socket.on('close', () => bridge.lose('killed', '')).on('error', () => {});
  await once(socket, 'open');
  return apiOver(bridge);
}

/** A killed process's locks count as stale after five seconds. This lets those pass at once, and gives how many there were. */
function ageLocks(home: string) {
  const locks = [home, `${home}/sweeps`].flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (name.endsWith('.lock') ? `${folder}/${name}` : [])),
  );
  for (const lock of locks) utimesSync(lock, 0, 0);
  return locks.length;
}

test(
  `killed ${KILLS} times while it saves, the app loses nothing that it has confirmed`,
  { timeout: 1_200_000 },
  async () => {
    const cli = new Cli(scratch());
    const { api: first } = await openApp({ home: cli.home });
    await first.changeWorker({ cluster: 'local', slots: 0 });
    const { id: kept } = await first.submitSweep({
      cluster: 'local',
      definition: { name: 'soak', script: 'true', repeats: 50 },
    });
    const confirmed = { profile: 0, draft: 0, template: 0, sweep: 0 };
    const sweeps = [kept];
    let [number, killsInWrites] = [0, 0];

    for (const [round, lifeMs] of fc.sample(fc.noBias(fc.nat(250)), { numRuns: KILLS, seed: 7 }).entries()) {
      const server = await cli.serve('serve');
      const api = await connect(server.url);
      const savers = {
        profile: (at) => api.saveSetup({ cluster: 'local', name: 'mine', lines: text(at) }),
        draft: (at) => api.saveSweepDraft({ cluster: 'local', draft: { ...DRAFT, script: text(at) } }),
        template: (at) => api.saveTemplate({ template: { name: 'mine', draft: { ...DRAFT, script: text(at) } } }),
        sweep: async () =>
          sweeps.push((await api.submitSweep({ cluster: 'local', definition: { name: 'soak', script: 'true' } })).id),
      };
      const saving = Object.entries(savers).map(async ([kind, save]) => {
        for (;;) {
          const at = ++number;
          await save(at);
          confirmed[kind] = at;
        }
      });
      const endings = Promise.all(saving.map((work) => work.catch((error) => error.message)));
      await delay(lifeMs);
      server.child.kill('SIGKILL');
      await server.done;
      expect(await endings).toEqual(Array(4).fill('killed'));
      killsInWrites += Number(ageLocks(cli.home) > 0);

      const app = await createApp({ home: cli.home, resident: false });
      const after = apiOver(app);
      const [{ clusters, problem }, listed] = [await after.listClusters({}), await after.listSweeps({})];
      expect([problem, listed.problems], `round ${round}`).toEqual([null, []]);
      expect(listed.sweeps.map(({ id }) => id)).toEqual(expect.arrayContaining(sweeps));
      const saved = {
        profile: clusters[0].setups?.mine,
        draft: (await after.getSweepDraft({ cluster: 'local' }))?.script,
        template: (await after.listTemplates({}))[0]?.draft.script,
      };
      for (const [kind, content = text(0)] of Object.entries(saved)) {
        expect(content === text(parseInt(content)), `${kind} is whole in round ${round}`).toBe(true);
        expect(parseInt(content), `${kind} in round ${round}`).toBeGreaterThanOrEqual(confirmed[kind]);
      }
      await app.close();
    }
    expect(killsInWrites).toBeGreaterThan(KILLS / 2);

    const { api } = await openApp({ home: cli.home });
    const all = (await api.listSweeps({})).sweeps;
    expect(all.length).toBeGreaterThan(10);
    for (const { id: sweep } of all) expect((await api.refreshSweep({ sweep })).runs.length).toBeGreaterThan(0);
    // No sweep was queued twice.
    const { jobs } = await api.queryJobs({ cluster: 'local' });
    expect(new Set(jobs.map(({ name }) => name.split('.')[0])).size).toBe(
      new Set(jobs.map(({ arrayId }) => arrayId)).size,
    );
  },
);
