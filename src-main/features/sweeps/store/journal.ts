import { runForText, type Shell } from '../../../platform/connection/shell';
import type { SubmissionReport } from '../../../contract/sweeps';
import { epochSeconds } from '../../../contract/common';
import { revisionFolder, submissionFolder } from '../../../schedulers/runner/layout';
import type { Scheduler } from '../../../schedulers/scheduler';
import {
  abandonScript,
  arrayName,
  foundScript,
  parseEntries,
  readEntriesScript,
  scriptToken,
  SUBMIT_SECONDS,
} from './journal-files';
import type { Entry, JournalTail } from './journal-files';
import { readManifest } from './manifest';
import { sourceOf } from './sources';
import { requireFolderScript } from './sweep-folder';
import { withHoldup, withManifest, withSubmission, type SweepRecord } from './sweep-record';
import { setTimeout as delay } from 'node:timers/promises';

/** Pauses before asking again about a submission whose reply was lost. */
const LOOKUP_PAUSES_MS = [0, 1000, 3000, 6000];

/** Keeps a sweep's record level with its journal on the cluster. */
export class Journal {
  /** The entries taken in so far. */
  readonly seen: Entry[] = [];
  /** The last entry, while it has no answer. Nothing may be added after it. */
  doubt: (Entry & Omit<JournalTail, 'entries'>) | null = null;

  constructor(
    private readonly shell: Shell,
    private readonly scheduler: Scheduler,
    public sweep: SweepRecord,
  ) {}

  get nextFolder(): string {
    return submissionFolder(this.sweep.directory, this.sweep.nextEntry);
  }

  get readScript(): string {
    return readEntriesScript(this.sweep.directory, this.sweep.nextEntry);
  }

  /** Runs `before`, and takes in what is new after it, in one round trip. */
  async read(label: string, before = '', shown?: string): Promise<void> {
    const script = [requireFolderScript(this.sweep.directory), before, this.readScript].join('\n');
    await this.takeIn(await runForText(this.shell, { label, script, shown, timeoutSeconds: SUBMIT_SECONDS }));
  }

  async takeIn(output: string): Promise<void> {
    const { entries, ...liveness } = parseEntries(output, this.scheduler.batch);
    this.doubt = null;
    for (const entry of entries) {
      if (entry.outcome === 'doubtful') {
        this.doubt = { ...entry, ...liveness };
        this.sweep = withHoldup(this.sweep, {
          kind: 'doubt',
          reason:
            entry.confirmed > 0
              ? `${entry.confirmed} of ${entry.jobCount} confirmed, and the rest are being looked up`
              : 'The scheduler has not confirmed the last submission yet',
        });
        return;
      }
      const { revision } = entry;
      const next = revision
        ? withManifest(
            this.sweep,
            await readManifest(this.shell, revisionFolder(this.sweep.directory, revision)),
            revision,
          )
        : withSubmission(this.sweep, entry, this.scheduler.batch);
      this.sweep = { ...next, nextEntry: entry.number + 1 };
      this.seen.push(entry);
    }
  }

  /** Learns what each revision ran, where the record is from before it kept that. */
  async completeSources(): Promise<void> {
    for (const token of ['', ...this.sweep.revisions].filter((each) => !(each in this.sweep.sources))) {
      const { definition, filesFolder, origin } = await readManifest(
        this.shell,
        revisionFolder(this.sweep.directory, token),
      );
      this.sweep = {
        ...this.sweep,
        sources: { ...this.sweep.sources, [token]: sourceOf(definition, filesFolder, origin) },
      };
    }
  }

  /** Looks for the array of the entry in doubt, by its name. With `mayGiveUp`, a dead entry that has none is abandoned. */
  async lookUp(mayGiveUp = false): Promise<void> {
    if (!this.doubt) return;
    const { number, jobCount, orphaned, stale } = this.doubt;
    const age = epochSeconds() - this.sweep.createdAt + 86400;
    const { id, definition } = this.sweep;
    const found = await (definition.batch && this.scheduler.findScript
      ? this.scheduler.findScript(scriptToken(id, number), age, jobCount)
      : this.scheduler.findSubmission(arrayName(id, number), age, jobCount));
    const isOver = mayGiveUp && (orphaned || stale);
    // Part of an array may yet be followed by the rest.
    const counts = found && (isOver || found.jobIds.filter(Boolean).length === jobCount);
    await this.read(
      'Confirming a submission',
      counts ? foundScript(this.nextFolder, found) : isOver ? abandonScript(this.nextFolder, stale) : '',
    );
  }

  /** Gives whether the journal is clear for a new entry. A slow scheduler gets some seconds to show a lost array. */
  async settle(): Promise<boolean> {
    for (let look = 0; this.doubt && look < LOOKUP_PAUSES_MS.length; look += 1) {
      const { number } = this.doubt;
      await delay(LOOKUP_PAUSES_MS[look]);
      await this.lookUp(look === LOOKUP_PAUSES_MS.length - 1);
      if (this.sweep.nextEntry > number) look = -1;
    }
    return this.doubt === null;
  }

  async reports(): Promise<SubmissionReport[]> {
    const { directory } = this.sweep;
    const script = `${requireFolderScript(directory)}\n${readEntriesScript(directory, 0)}`;
    const output = await runForText(this.shell, { label: 'Reading the submissions', script });
    const submissions = parseEntries(output, this.scheduler.batch).entries.filter(({ revision }) => revision === null);
    return submissions.map(({ number, runs, outcome, arrayId, command, reply, errors }) => ({
      number,
      runs,
      outcome,
      arrayId,
      command,
      reply,
      errors,
    }));
  }
}
