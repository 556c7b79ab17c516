import { once } from 'node:events';
import type { Command } from 'commander';
import { createApp, type App, type AppOptions } from '../../app';
import type { Api } from '../../contract/api/calls';
import { apiOver } from '../../contract/api/bridge';
import type { ClusterSummary, Prompt } from '../../contract/clusters';
import { didYouMean, inputError, JobdeckError } from '../../contract/common';
import type { Interactive } from '../../features/interactive/interactive';
import { dataFolder } from '../../platform/storage/data-folder';
import { clearProgress, printJson, showProgress } from './output';
import { askOnTerminal, noTerminalError } from './terminal-prompts';

/** Ends a command with status 1, once it has printed why. */
export class ReportedFailure extends Error {}

/** Ends a command with the status of the program that it ran. */
export class ExitStatus extends Error {
  constructor(readonly status: number) {
    super();
  }
}

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const interrupted = (): Promise<unknown> => Promise.race(SIGNALS.map((signal) => once(process, signal)));

/** Runs work that ends in good order when the signal tells it to. The command then exits as an interrupted one does. */
export async function interruptibly<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  for (const signal of SIGNALS) process.once(signal, abort);
  try {
    const value = await work(stop.signal);
    stop.signal.throwIfAborted();
    return value;
  } catch (error) {
    throw stop.signal.aborted ? new ExitStatus(130) : error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}

/** What one command works with: the core, the terminal for its prompts, and the chosen kind of output. */
export class Session {
  /** Why a prompt could not be shown. It explains the cancelled sign-in that follows. */
  unanswered: JobdeckError | null = null;
  private asking: { id: string; abort: AbortController } | null = null;

  constructor(
    readonly api: Api,
    readonly subscribe: App['subscribe'],
    readonly interactive: Interactive,
    readonly json: boolean,
  ) {}

  /** Prints the value as JSON, or else lets `forPeople` print it. */
  show(value: unknown, forPeople: () => void): void {
    if (this.json) printJson(value);
    else forPeople();
  }

  async cluster(name: string): Promise<ClusterSummary> {
    const { clusters, problem } = await this.api.listClusters({});
    const found = clusters.find((cluster) => cluster.name.toLowerCase() === name.toLowerCase());
    if (found) return found;
    if (problem) throw JobdeckError.from(problem);
    const names = clusters.map((cluster) => cluster.name);
    throw inputError(`There is no cluster "${name}".`, {
      hint: didYouMean(name, names) ?? `The clusters are: ${names.join(', ')}.`,
    });
  }

  /** Signs in to the named cluster, and gives its id. */
  async connect(name: string): Promise<string> {
    const { id } = await this.cluster(name);
    await this.api.connect({ cluster: id });
    return id;
  }

  async onPrompts([prompt]: Prompt[]): Promise<void> {
    if (prompt?.id === this.asking?.id) return;
    clearProgress();
    this.asking?.abort.abort();
    this.asking = prompt ? { id: prompt.id, abort: new AbortController() } : null;
    if (!prompt || !this.asking) return;
    if (!process.stdin.isTTY) this.unanswered = noTerminalError(prompt.question);
    const answers = this.unanswered ? null : await askOnTerminal(prompt.question, this.asking.abort.signal);
    await this.api.answerPrompt({ id: prompt.id, answers });
  }
}

export const homeOf = (command: Command): string =>
  command.optsWithGlobals<{ appOptions: Partial<AppOptions> }>().appOptions.home ?? dataFolder();

/** Runs a command's work against a core that lives just as long. */
export async function withSession(command: Command, work: (session: Session) => Promise<void>): Promise<void> {
  const { json = false, appOptions } = command.optsWithGlobals<{ json?: boolean; appOptions: Partial<AppOptions> }>();
  const app = await createApp({ home: homeOf(command), resident: false, ...appOptions });
  const session = new Session(apiOver(app), (listener) => app.subscribe(listener), app.interactive, json);
  app.subscribe((event) => {
    if (event.type === 'prompts') void session.onPrompts(event.prompts);
    else if (event.type === 'snapshot') showProgress(event.doneBytes, event.size.bytes, 'Uploading files');
    else if (event.type === 'staging') showProgress(event.done, event.total, 'Writing runs');
  });
  try {
    await work(session);
  } catch (error) {
    throw session.unanswered ?? error;
  } finally {
    clearProgress();
    await app.close();
  }
}
