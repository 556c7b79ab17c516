import type { SWEEP_CALLS } from '../../contract/api/sweeps';
import type { Monitors } from '../jobs/monitors';
import { cancelEverything } from './cancel-everything';
import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../../contract/api/calls';
import { LOCAL_CLUSTER } from '../../contract/clusters';
import { inputError, plural, toProblem } from '../../contract/common';
import { shortRunSeconds, type Sweep } from '../../contract/sweeps';
import type { Transfers } from '../files/transfers';
import { parseDefinition } from './plan/definition';
import { listExamples } from './plan/examples';
import { convertToSweep } from './plan/from-script';
import { openDefinition, openScript } from './plan/open-definition';
import { newTicket, pageOf, planNew, previewOf } from './plan/plan-on-cluster';
import type { SweepPlan } from './plan/planner';
import { spaceOf } from './plan/search-space';
import { listSnapshot } from './plan/snapshot';
import { formatSweepFile } from './plan/sweep-file';
import { runFiles } from './results/run-files';
import { lossesFor } from './steering';
import { TemplateStore } from './store/template-store';
import { fromFolder } from '../../platform/storage/user-file';
import { Journal } from './store/journal';
import type { LiveSweep } from './live-sweep';
import { hasOutdatedSnapshot, planRevision } from './submit/revision';
import { revisionFolder } from '../../schedulers/runner/layout';
import { readManifest } from './store/manifest';
import { runAt } from './store/sweep-record';
import { measureFolder } from './store/sweep-folder';
import type { Sweeps } from './sweeps';

interface Parts {
  home: string;
  clusters: ClusterRegistry;
  sweeps: Sweeps;
  monitors: Monitors;
  transfers: Transfers;
}

export function sweepHandlers({ home, clusters, sweeps, monitors, transfers }: Parts): Handlers<typeof SWEEP_CALLS> {
  const { results } = sweeps;
  const templates = new TemplateStore(home);
  /** The plan whose later pages are still to be asked for. */
  let paged: { token: string; plan: SweepPlan } | null = null;
  const recordOf = async (id: string) => (await sweeps.get(id)).record;
  const sweepAfter = async (id: string, change: (sweep: LiveSweep) => Promise<unknown>): Promise<Sweep> => {
    const sweep = await sweeps.get(id);
    await change(sweep);
    return sweep.full();
  };

  return {
    listTemplates: () => templates.list(),
    saveTemplate: ({ template }) => templates.put(template.name, template),
    removeTemplate: ({ name }) => templates.put(name, null),
    listExamples,
    openDefinition: ({ cluster, path, remote }) => openDefinition(clusters.get(cluster), path, remote),
    openScript: async ({ cluster, path, remote }) => openScript(clusters.get(cluster), path, remote),
    convertToSweep: async ({ cluster, definition }) =>
      convertToSweep(parseDefinition(definition), (await clusters.get(cluster).scheduler()).batch),
    formatDefinition: ({ definition }) => formatSweepFile(parseDefinition(definition)),
    measureFiles: async ({ files }) => (await listSnapshot(files)).size,
    haveFilesChanged: async ({ sweep, files }) => hasOutdatedSnapshot(await recordOf(sweep), files),

    planSweep: async ({ cluster, definition, page }) => {
      const known = page && paged?.token === page.token ? paged.plan : null;
      const plan = known ?? (await planNew(clusters.get(cluster), definition, newTicket(page?.token), sweeps.sweepsOn));
      paged = page && page.first + page.count < plan.runCount ? { token: page.token, plan } : null;
      return pageOf(plan, page);
    },
    previewSweep: async ({ cluster: id, definition, token, run, change }) => {
      const [cluster, ticket] = [clusters.get(id), newTicket(token)];
      if (!change) {
        const plan = await planNew(cluster, definition, ticket, sweeps.sweepsOn);
        const { script, pack, batch } = plan.definition;
        const mayPack = !pack && !batch && !(await cluster.scheduler()).pool;
        const earlier = mayPack ? (await sweeps.sweepsOn(id)).filter((one) => one.definition.script === script) : [];
        return {
          ...previewOf(plan, ticket, run),
          shortRunSeconds: shortRunSeconds(
            earlier.flatMap(({ runs }) => runs),
            plan.runCount,
          ),
        };
      }
      const record = await recordOf(change.sweep);
      const losses = await lossesFor(results, record, definition, false);
      const plan = await planRevision(cluster, record, { ...change, token, definition, losses }, sweeps.sweepsOn);
      const [preview, { trial }] = [previewOf(plan, ticket, run), record];
      const heldRuns = plan.batches.flatMap(({ runs }) => runs).filter((index) => index !== trial).length;
      if (trial === null || heldRuns === 0) return preview;
      const warning = `Run ${trial} is being tried first. Submit the other ${plural(heldRuns, 'run')} from the sweep's page.`;
      return { ...preview, heldRuns, warnings: [warning, ...preview.warnings] };
    },
    findUnfinished: ({ cluster, definition }) => sweeps.findUnfinished(clusters.get(cluster), definition),
    submitSweep: ({ cluster, definition, ticket, trial }) =>
      sweeps.submit(clusters.get(cluster), definition, ticket, trial),
    changeSweep: ({ sweep, ticket = newTicket(), ...change }) =>
      sweepAfter(sweep, (live) => sweeps.pipeline.revise(live, { ...change, token: ticket.token })),
    extendSearch: ({ sweep, runs }) =>
      sweepAfter(sweep, async (live) => {
        await live.refresh(false);
        const { search, ...rest } = live.record.definition;
        if (!search) throw inputError(`The sweep ${sweep} is no search.`, { hint: 'Add values to it instead.' });
        const each = spaceOf(live.record.definition).variants.length;
        if (runs < each) throw inputError(`Each configuration takes ${each} runs, so give it at least as many.`);
        const definition = { ...rest, search: { ...search, runs: (live.summary().search?.runs ?? 0) + runs } };
        await live.revise({ token: newTicket().token, retry: [], overrides: {}, freshFiles: false, definition });
      }),
    submitExample: async () => sweeps.submit(clusters.get(LOCAL_CLUSTER), (await listExamples())[0]?.definition),
    listSweeps: () => sweeps.list(),
    findSweep: ({ name }) => sweeps.idOf(name),
    getSweep: async ({ sweep }) => (await sweeps.get(sweep)).full(),
    getDefinition: async ({ sweep, run }) => {
      const record = await recordOf(sweep);
      const [latest, token] = [record.revisions.at(-1) ?? '', run === undefined ? null : runAt(record, run).revision];
      if (token === null || record.sources[token]?.digest === record.sources[latest]?.digest)
        return results.definitionOf(record);
      const { definition } = await readManifest(
        clusters.get(record.cluster).link,
        revisionFolder(record.directory, token),
      );
      return results.definitionOf({ ...record, definition });
    },
    refreshSweep: ({ sweep, askScheduler, send }) =>
      sweepAfter(sweep, (live) => sweeps.pipeline.refresh(live, askScheduler, send)),
    resumeSweep: ({ sweep }) => sweeps.resume(sweep),
    cancelSweep: ({ sweep, runs }) => sweepAfter(sweep, (live) => live.cancel(runs)),
    cancelEverything: ({ cluster }) => cancelEverything(monitors.on(cluster), sweeps),
    listSubmissions: async ({ sweep }) => {
      const record = await recordOf(sweep);
      const cluster = clusters.get(record.cluster);
      return new Journal(cluster.link, await cluster.scheduler(), record).reports();
    },
    findSweepFolders: ({ cluster }) => sweeps.listUntracked(clusters.get(cluster)),
    adoptSweep: ({ cluster, folder }) => sweeps.adopt(clusters.get(cluster), folder),
    measureSweep: async ({ sweep }) => {
      const { cluster, directory } = await recordOf(sweep);
      return measureFolder(clusters.get(cluster).link, directory);
    },
    deleteSweep: async ({ sweep, keepFolder }) => {
      await sweeps.delete(sweep, keepFolder);
      await results.remove(sweep);
    },

    readResults: async ({ sweep, fetch, reduce, like = sweep }) =>
      results.read(await recordOf(sweep), fetch, reduce, await recordOf(like)),
    previewResults: async ({ sweep, run, spec }) => results.preview(await recordOf(sweep), run, spec),
    setResultSpec: async ({ sweep, spec }) => results.setSpec(await recordOf(sweep), spec),
    setObjective: async ({ sweep, objective }) => results.setObjective(await recordOf(sweep), objective),
    fetchRunFiles: async ({ sweep, pattern, runs, to: typed, existing }) => {
      const [record, to] = [await recordOf(sweep), fromFolder(homedir(), typed.trim())];
      await mkdir(to, { recursive: true }).catch((error: unknown) => {
        throw inputError(`The folder ${to} cannot be made: ${toProblem(error).message}`);
      });
      const { link } = clusters.get(record.cluster);
      const request = { cluster: record.cluster, direction: 'download' as const, sources: [], to, existing };
      return transfers.start(link, request, {
        source: runFiles(link, record, pattern, runs),
        label: `${pattern} of ${record.definition.name}`,
        sweep: record.id,
      });
    },
  };
}
