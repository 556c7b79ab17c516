import type { SweepSummary } from './sweeps';

const runCountOf = ({ counts }: SweepSummary): number => Object.values(counts).reduce((sum, count) => sum + count);

/** How many runs its search has not chosen yet. */
export const runsToChoose = (sweep: SweepSummary): number => (sweep.search ? sweep.search.runs - runCountOf(sweep) : 0);

/** Whether its search adds runs for as long as Jobdeck is there to do so. */
export const isSearching = (sweep: SweepSummary): boolean =>
  sweep.search?.state === 'running' && runsToChoose(sweep) > 0;

/** What to say of a search that has runs to come. `isSteered` says that the app or `sweep wait` is at work on it. */
export function describeSearch(sweep: SweepSummary, isSteered: boolean): { message: string; hint: string } | null {
  const { search } = sweep;
  if (!search || runsToChoose(sweep) === 0) return null;
  const at = `at ${runCountOf(sweep)} of ${search.runs} runs`;
  if (search.state === 'stopped')
    return { message: `The search was stopped ${at}.`, hint: 'It goes on if you resume it.' };
  if (search.reason !== null)
    return {
      message: `The search is paused ${at}. ${search.reason}.`,
      hint: 'Correct it, or resume it as it is.',
    };
  return {
    message: `The search is ${isSteered ? '' : 'paused '}${at}.`,
    hint: `It chooses more runs while Jobdeck is open and connected, or "jobdeck sweep wait" runs. Queued runs finish without either.`,
  };
}
