import type { Shell } from '../../../platform/connection/shell';
import { keepRecent, toProblem, withoutEscapes, type Problem, type Reduction } from '../../../contract/common';
import type { Objective, ResultPreview, ResultTable, SweepDefinition } from '../../../contract/sweeps';
import { parseResultSpec } from '../plan/definition';
import { runAt, type SweepRecord } from '../store/sweep-record';
import { OutputReader } from './output-reader';
import { resultTable } from './result-table';
import { findOutputs, outputPathsOf, readSpans } from './run-outputs';
import { SweepResults } from './sweep-results';

const SWEEPS_KEPT = 4;
const PREVIEW = { bytes: 256 * 1024, jsonBytes: 8 * 2 ** 20, rows: 50, characters: 20_000 };

/** The results of all sweeps. Those of the last few stay in memory, so that a live chart fetches only new bytes. */
export class Results {
  private readonly open = new Map<string, SweepResults>();

  constructor(
    private readonly home: string,
    /** Throws if the cluster is no longer saved. */
    private readonly shellOf: (cluster: string) => Shell,
  ) {}

  /** If the cluster cannot be read, gives what was fetched before, with the reason. */
  async read(sweep: SweepRecord, fetch: boolean, reduce?: Reduction | 'all'): Promise<ResultTable> {
    const results = this.of(sweep.id);
    const spec = await results.specOf(sweep);
    let problem: Problem | null = null;
    try {
      if (fetch) await results.fetch(this.shellOf(sweep.cluster), sweep);
    } catch (error) {
      problem = toProblem(error);
    }
    const table = resultTable(sweep, await results.valuesOf(sweep, reduce === 'all'), reduce ?? spec.reduce);
    return { ...table, spec, objective: await results.objectiveOf(sweep), problem };
  }

  async preview(sweep: SweepRecord, index: number, given: unknown): Promise<ResultPreview> {
    const spec = parseResultSpec(given);
    const run = runAt(sweep, index);
    const shell = this.shellOf(sweep.cluster);
    const [output] = await findOutputs(shell, [run], outputPathsOf(sweep, spec.file));
    const path = spec.file ?? 'stdout';
    if (!output) return { path, text: null, columns: [], rows: [], rowCount: 0 };
    // The start of a long table has its header, but a part of a JSON document has nothing.
    const limit = path.endsWith('.json') ? PREVIEW.jsonBytes : PREVIEW.bytes;
    const [bytes = Buffer.alloc(0)] = await readSpans(shell, [
      { path: output.path, start: 0, length: Math.min(output.size, limit) },
    ]);
    const reader = new OutputReader(spec);
    reader.append(bytes, output.size <= limit);
    const { columns, rows, rowCount } = reader.values();
    return {
      path,
      text: withoutEscapes(bytes.toString().slice(0, PREVIEW.characters)),
      columns: columns.map(({ name }) => name),
      rows: rows.slice(0, PREVIEW.rows).map((cells) => columns.map((_, index) => cells[index + 1] ?? null)),
      rowCount,
    };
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
