import { makeJob, type Job, type State } from '../../src-main/contract/jobs';

/** A job that ran for so many seconds from a start. */
export function ran(id: string, startedAt: number, seconds: number, fields: Partial<Job> = {}): Job {
  const times = { submittedAt: startedAt, startedAt, endedAt: startedAt + seconds, elapsedSeconds: seconds };
  return makeJob({ id, name: 'fit', state: 'completed', attempts: 1, cpus: 1, nodes: ['n1'], ...times, ...fields });
}

/** Made-up work of the days before `now`, the same each time: arrays of short tasks, and long jobs on GPUs. */
export function monthsOfJobs(now: number, days: number, tasksPerArray: number): Job[] {
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pick = <T>(choices: T[]) => choices[Math.floor(random() * choices.length)];
  const outcomes: State[] = [...Array(14).fill('completed'), 'failed', 'timeout', 'cancelled'];
  const jobs: Job[] = [];
  for (let number = 1000, at = now - days * 86400; at < now - 7200; at += Math.round(random() ** 2 * 60_000)) {
    const id = String((number += 17));
    const state = pick(outcomes);
    if (random() < 0.2) {
      const array = { name: pick(['ablation', 'lr-scan', 'tokenize']), arrayId: id, cpus: 4, partition: 'cpu' };
      for (let task = 0; task < tasksPerArray; task += 1) {
        const fields = { ...array, arrayIndex: String(task), state: task % 7 ? 'completed' : state } as const;
        jobs.push(ran(`${id}_${task}`, at + task, Math.round(600 + random() * 3000), fields));
      }
      continue;
    }
    const seconds = Math.min(Math.round(900 + random() ** 3 * 300_000), now - at - 60);
    const fields = { name: pick(['train-resnet', 'finetune-7b', 'md-equilibrate', 'eval']), state, partition: 'gpu' };
    const earlier = ran(id, at - 30_000, 20_000, { state: pick<State>(['preempted', 'pending']) });
    const again = random() < 0.12 ? { attempts: 2, restarts: 1, earlierAttempts: [earlier] } : {};
    jobs.push(ran(id, at, seconds, { ...fields, ...again, cpus: 16, gpus: pick([1, 2, 4]), gpuModels: ['a100'] }));
  }
  return jobs;
}
