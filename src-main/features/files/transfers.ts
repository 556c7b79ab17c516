import { randomUUID } from 'node:crypto';
import type { Shell } from '../../platform/connection/shell';
import type { Emit } from '../../contract/api/calls';
import type { Transfer, TransferStart } from '../../contract/files';
import { failure, groupBy, inputError, plural, toProblem } from '../../contract/common';
import { copy, type Sink, type Source } from './copy';
import { LocalSink, LocalSource } from './local-side';
import { RemoteSink, RemoteSource } from './remote-side';

const NAMES_SHOWN = 10;

export interface TransferRequest extends Pick<Transfer, 'cluster' | 'direction' | 'to'> {
  sources: string[];
  name?: string | undefined;
  existing: 'ask' | 'replace' | 'skip';
}

/** The uploads and downloads of this process. They go on while the user looks at other screens. */
export class Transfers {
  private readonly all = new Map<string, { transfer: Transfer; abort: AbortController; ended: Promise<void> }>();

  constructor(private readonly emit: Emit) {}

  list(): Transfer[] {
    return [...this.all.values()].map(({ transfer }) => ({ ...transfer }));
  }

  /** `chosen` is for files that are picked in another way than by their paths. */
  async start(
    shell: Shell,
    request: TransferRequest,
    chosen?: { source: Source; label: string; sweep: string },
  ): Promise<TransferStart> {
    const { cluster, direction, sources, to, name, existing } = request;
    const [source, sink]: [Source, Sink] =
      direction === 'download'
        ? [chosen?.source ?? new RemoteSource(shell), new LocalSink(to)]
        : [new LocalSource(), new RemoteSink(shell, to)];
    const { items: walked, skipped } = await source.walk([...new Set(sources)]);
    const found =
      name === undefined ? walked : walked.map((item) => ({ ...item, path: item.path.replace(/^[^/]+/, () => name) }));
    const [twin] =
      [...groupBy(found, ({ path }) => path)].find(([, same]) =>
        same.some(({ source }) => source !== same[0].source),
      ) ?? [];
    if (twin !== undefined) throw inputError(`Nothing was copied: two of them are called ${twin}.`);
    const allowed = found.filter(({ path }) => {
      const objection = sink.objectionTo(path);
      if (objection !== null) skipped.push(`${path}: ${objection}`);
      return objection === null;
    });
    const present = [...(await sink.existing(allowed))];
    const [clash] = present.find(([item, kind]) => (item.kind === 'folder') !== (kind === 'folder')) ?? [];
    if (clash) {
      const message = `Nothing was copied: ${clash.path} is a ${clash.kind}, and ${to} has a ${clash.kind === 'file' ? 'folder' : 'file'} of that name.`;
      throw failure(message, { hint: 'Rename one of the two, or choose another folder.' });
    }
    const conflicts = new Set(present.flatMap(([item, kind]) => (kind === 'folder' ? [] : item)));
    if (conflicts.size > 0 && existing === 'ask') {
      return { conflicts: [...conflicts].slice(0, NAMES_SHOWN).map(({ path }) => path), conflictCount: conflicts.size };
    }

    const readOnly = present.flatMap(([item, kind]) => (kind === 'read-only file' ? item : []));
    const kept = existing === 'skip' ? conflicts : new Set(readOnly);
    const items = allowed.filter((item) => !kept.has(item));
    if (existing === 'replace' && readOnly[0]) {
      if (items.length === 0)
        throw failure(`Nothing was copied: ${readOnly[0].path} in ${to} is read-only.`, {
          hint: 'Make it writable, or delete it first.',
        });
      for (const { path } of readOnly) skipped.push(`${path}: the file that it would replace is read-only`);
    }
    const transfer: Transfer = {
      id: randomUUID(),
      cluster,
      sweep: chosen?.sweep,
      direction,
      to,
      state: 'running',
      doneBytes: 0,
      skipped,
      problem: null,
      label: chosen?.label ?? (sources.length === 1 && found[0] ? found[0].path : plural(sources.length, 'item')),
      files: items.filter(({ kind }) => kind === 'file').length,
      totalBytes: items.reduce((sum, { size }) => sum + size, 0),
    };
    const update = (changes: Partial<Transfer>): void => {
      Object.assign(transfer, changes);
      this.announce();
    };
    const abort = new AbortController();
    const ended = copy(items, source, sink, abort.signal, (count) =>
      update({ doneBytes: transfer.doneBytes + count }),
    ).then(
      () => update({ state: 'done' }),
      (error: unknown) =>
        update(abort.signal.aborted ? { state: 'cancelled' } : { state: 'failed', problem: toProblem(error) }),
    );
    this.all.set(transfer.id, { transfer, abort, ended });
    this.announce();
    return { transfer: { ...transfer } };
  }

  async stop(id: string): Promise<void> {
    const entry = this.all.get(id);
    if (entry?.transfer.state === 'running') {
      entry.abort.abort();
      await entry.ended;
    } else if (this.all.delete(id)) this.announce();
  }

  /** Cancels what still runs, so that no unfinished file stays behind. */
  async close(): Promise<void> {
    await Promise.all([...this.all.keys()].map((id) => this.stop(id)));
  }

  private announce(): void {
    this.emit({ type: 'transfers', transfers: this.list() });
  }
}
