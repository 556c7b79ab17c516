import { constants } from 'node:os';
import { describeUnfinished, type Sweep, type SweepDefinition } from '../../contract/sweeps';
import { newTicket, sweepId } from '../../features/sweeps/plan/plan-on-cluster';
import { note, showProgress } from './output';
import { SIGNALS, type Session } from './session';
import { choose } from './terminal-prompts';

export const AGAIN_OPTION = ['--again', 'make a new sweep even if the same one was interrupted'] as const;

/** If a signal ends the work, says how to go on with the sweep. */
export async function resumably<T>({ api, subscribe }: Session, id: string, work: () => Promise<T>): Promise<T> {
  const sayAndExit = async (signal: (typeof SIGNALS)[number]): Promise<void> => {
    const isSaved = await api.getSweep({ sweep: id }).then(Boolean, () => false);
    note(
      isSaved
        ? `Interrupted. Runs of ${id} that are queued go on.\nSubmit the rest with: jobdeck sweep resume ${id}`
        : 'Interrupted. Nothing was submitted.',
    );
    process.exit(128 + constants.signals[signal]);
  };
  const onSignal = (signal: (typeof SIGNALS)[number]): void => void sayAndExit(signal);
  for (const signal of SIGNALS) process.once(signal, onSignal);
  const unsubscribe = subscribe((event) => {
    if (event.type !== 'sweep' || event.sweep.id !== id) return;
    const { counts } = event.sweep;
    const [total, unsent] = [Object.values(counts).reduce((sum, count) => sum + count), counts.unsent];
    if (unsent > 0) showProgress(total - unsent, total, 'Submitting');
  });
  try {
    return await work();
  } finally {
    unsubscribe();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

/** Submits a sweep, or on request resumes an interrupted one of the same definition. */
export async function submitOnce(
  session: Session,
  cluster: string,
  definition: Pick<SweepDefinition, 'name'>,
  { trial = false, again = false },
): Promise<Sweep> {
  const { api } = session;
  const earlier = again ? null : await api.findUnfinished({ cluster, definition });
  if (earlier) {
    const { id } = earlier;
    const hint = `Resume it with "jobdeck sweep resume ${id}", or add --again to submit every run anew.`;
    const answer = await choose(describeUnfinished(earlier), { r: 'resume it', n: 'submit a new sweep' }, hint);
    if (answer === 'r') return resumably(session, id, () => api.resumeSweep({ sweep: id }));
  }
  const ticket = newTicket();
  return resumably(session, sweepId(definition.name, ticket), () =>
    api.submitSweep({ cluster, definition, ticket, trial: trial ? 0 : undefined }),
  );
}
