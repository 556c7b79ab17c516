import type { Cluster } from '../clusters/cluster';

const ANSWERS_KEPT = 200;
const MANUAL_PACE_SECONDS = 60;
const RETRY_SECONDS = 10;

/** The seconds between two questions to the scheduler about one job. */
export const paceOf = (cluster: Cluster): number => cluster.profile.pollSeconds || MANUAL_PACE_SECONDS;

/** Answers that serve for a while. A failure does too, more briefly, so that a live view does not repeat the question. */
export class Recent<Value> {
  private readonly answers = new Map<string, { value: Promise<Value>; until: number }>();

  get(key: string, seconds: number, ask: () => Promise<Value>): Promise<Value> {
    const known = this.answers.get(key);
    if (known && Date.now() < known.until) return known.value;
    if (this.answers.size >= ANSWERS_KEPT) this.answers.clear();
    const answer = { value: ask(), until: Date.now() + seconds * 1000 };
    answer.value.catch(() => (answer.until = Math.min(answer.until, Date.now() + RETRY_SECONDS * 1000)));
    this.answers.set(key, answer);
    return answer.value;
  }
}
