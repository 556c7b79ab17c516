import type { Shell } from '../../../platform/connection/shell';
import { keepRecent, toProblem, withoutEscapes, type Problem, type Reduction } from '../../../contract/common';
import type { Objective, ResultPreview, ResultTable, SweepDefinition } from '../../../contract/sweeps';
import { goalOf, scoredRuns } from '../../../contract/sweeps';
import { parseResultSpec } from '../plan/definition';
import { averagedNames } from '../plan/expand';
import { spaceOf } from '../plan/search-space';
import { runAt, type SweepRecord } from '../store/sweep-record';
import { tableAtBestStep, type Evidence } from './objective';
import { readEvents } from './run-events';
import type { RunValues } from './run-values';
import { OutputReader } from './output-reader';
import { resultTable } from './result-table';
import { findOutputs, outputPathsOf, readSpans } from './run-outputs';
import { SweepResults } from './sweep-results';

const SWEEPS_KEPT = 8;
const PREVIEW = { bytes: 256 * 1024, jsonBytes: 8 * 2 ** 20, rows: 50, characters: 20_000 };

function shownOf(values?: RunValues): Pick<ResultPreview, 'columns' | 'rows' | 'rowCount'> {
  const { columns = [], rows = [], rowCount = 0 } = values ?? {};
  return {
    columns: columns.map(({ name }) => name),
    rows: rows.slice(0, PREVIEW.rows).map((cells) => columns.map((_, index) => cells[index + 1] ?? null)),
    rowCount,
  };
}

/** The results of all sweeps. Those of the last few stay in memory, so that a live chart fetches only new bytes. */
export class Results {
  private readonly open = new Map<string, SweepResults>();

  constructor(
    private readonly home: string,
    /** Throws if the cluster is no longer saved. */
    private readonly shellOf: (cluster: string) => Shell,
  ) {}

  /** If the cluster cannot be read, gives what was fetched before, with the reason. It is reduced as `like` is. */
  async read(
    sweep: SweepRecord,
    fetch: boolean,
    reduce?: Reduction | 'all' | 'best',
    like = sweep,
  ): Promise<ResultTable> {
    const results = this.of(sweep.id);
    const [spec, objective] = [await results.specOf(sweep), await this.of(like.id).objectiveOf(like)];
    const { reduce: usual } = await this.of(like.id).specOf(like);
    let problem: Problem | null = null;
    try {
      if (fetch) await results.fetch(this.shellOf(sweep.cluster), sweep);
    } catch (error) {
      problem = toProblem(error);
    }
    const stored = await results.valuesOf(sweep, reduce === 'all');
    const table =
      reduce === 'best' && objective
        ? tableAtBestStep(sweep, stored, objective, usual)
        : resultTable(sweep, stored, (reduce === 'best' ? undefined : reduce) ?? usual);
    const { definition } = sweep;
    const runsPerConfiguration = definition.search ? spaceOf(definition).variants.length : 1;
    const averaged = averagedNames(definition, objective?.over);
    return {
      ...table,
      spec,
      objective,
      averaged,
      isSearch: definition.search !== undefined,
      runsPerConfiguration,
      problem,
    };
  }

  /** It goes by the definition's objective, so that a choice beside a chart changes neither the search nor the early stop. */
  async evidenceOf(sweep: SweepRecord, fetch = true): Promise<Evidence> {
    const [results, { objective }] = [this.of(sweep.id), sweep.definition];
    if (!objective) return { values: [], losses: new Map() };
    if (fetch) await results.fetch(this.shellOf(sweep.cluster), sweep);
    const stored = await results.valuesOf(sweep, false);
    const table = tableAtBestStep(sweep, stored, objective, (await results.specOf(sweep)).reduce);
    const scored = scoredRuns(table, objective).flatMap(({ run, score }) =>
      score === null ? [] : [[run, goalOf(objective).sign * score] as const],
    );
    return { values: stored.map((found) => found?.values), losses: new Map(scored) };
  }

  async preview(sweep: SweepRecord, index: number, given: unknown): Promise<ResultPreview> {
    const spec = parseResultSpec(given);
    const run = runAt(sweep, index);
    const shell = this.shellOf(sweep.cluster);
    if (spec.format === 'tensorboard') {
      const values = (await readEvents(shell, sweep, [run], spec.file)).get(run);
      return { path: 'event file', text: values ? '' : null, ...shownOf(values) };
    }
    const [output] = await findOutputs(shell, [run], outputPathsOf(sweep, spec.file));
    const path = spec.file ?? 'stdout';
    if (!output) return { path, text: null, ...shownOf() };
    // The start of a long table has its header, but a part of a JSON document has nothing.
    const limit = path.endsWith('.json') ? PREVIEW.jsonBytes : PREVIEW.bytes;
    const [bytes = Buffer.alloc(0)] = await readSpans(shell, [
      { path: output.path, start: 0, length: Math.min(output.size, limit) },
    ]);
    const reader = new OutputReader(spec);
    reader.append(bytes, output.size <= limit);
    return { path, text: withoutEscapes(bytes.toString().slice(0, PREVIEW.characters)), ...shownOf(reader.values()) };
  }

  setSpec(sweep: SweepRecord, given: unknown): Promise<void> {
    const spec = parseResultSpec(given);
    outputPathsOf(sweep, spec.file);
    return this.of(sweep.id).setSpec(sweep, spec);
  }

  setObjective(sweep: SweepRecord, objective: Objective | null): Promise<void> {
    return this.of(sweep.id).setObjective(sweep, objective);
  }

  /** The sweep's definition, with the way of reading and the objective that are in use. */
  async definitionOf(sweep: SweepRecord): Promise<SweepDefinition> {
    const [results, { objective: _given, ...definition }] = [this.of(sweep.id), sweep.definition];
    const objective = await results.objectiveOf(sweep);
    return { ...definition, results: await results.specOf(sweep), ...(objective && { objective }) };
  }

  async remove(id: string): Promise<void> {
    await this.of(id).remove();
    this.open.delete(id);
  }

  private of(id: string): SweepResults {
    return keepRecent(this.open, id, this.open.get(id) ?? new SweepResults(this.home, id), SWEEPS_KEPT);
  }
}
