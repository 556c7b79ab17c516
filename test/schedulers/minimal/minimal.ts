// The least that a scheduler can be: ids such as 12.head, no arrays, no accounting. Its queue is a folder per job.
import { makeJob } from '../../../src-main/contract/jobs';
import { quote, words } from '../../../src-main/platform/connection/quote';
import { runForText } from '../../../src-main/platform/connection/shell';
import { batchDialect } from '../../../src-main/schedulers/dialect';
import { Scheduler, type SchedulerType } from '../../../src-main/schedulers/scheduler';

class Minimal extends Scheduler {
  info = {
    kind: 'minimal',
    label: 'Minimal',
    version: null,
    capabilities: { actions: ['cancel'], resources: [], minorResources: [] },
    words: {},
    examples: {},
  };

  batch = batchDialect({
    hooks: 'jd_job=$MINIMAL_JOB jd_node=head',
    submitScript: ({ name, folder, after }) => `cd ${quote(this.folder)} || exit
n=12
until mkdir $n.head 2>/dev/null; do n=$((n + 1)); done
cd $n.head && echo ${quote(name)} >name && ln -s ${quote(`${folder}/task-0.log`)} log || exit
(
  for job in ${words(after)}; do until [ -s ../$job/status ]; do sleep 0.1; done; done
  MINIMAL_JOB=$n.head sh ${quote(`${folder}/job.sh`)} &
  echo $! >pid
  wait $!
  echo $? >status
) >log 2>&1 </dev/null &
echo $n.head`,
    queuedIn: (reply) => (reply ? { arrayId: reply, jobIds: [reply] } : null),
  });

  constructor(
    private shell,
    private folder: string,
  ) {
    super();
  }

  async rules() {
    const request = { options: [], demand: { cpus: 1, gpus: 0, seconds: null }, warnings: [], logs: {} };
    return { maxArraySize: null, requests: () => () => request };
  }

  async queue(selection) {
    const listing = await this.run('grep -s "" */name */pid */status */cancelled /dev/null || :');
    const field = (id, name) => new RegExp(`^${id}/${name}:(.*)`, 'm').exec(listing)?.[1];
    const ids = listing.match(/^[\w.]+(?=\/name:)/gm) ?? [];
    return ids
      .filter((id) => selection.ids?.includes(id) ?? true)
      .map((id) => {
        const [pid, status] = [field(id, 'pid'), field(id, 'status')];
        const outcome = field(id, 'cancelled') ? 'cancelled' : status === '0' ? 'completed' : 'failed';
        const state = status ? outcome : pid ? 'running' : 'pending';
        return makeJob({ id, name: field(id, 'name'), state, attempts: pid ? 1 : 0 });
      });
  }

  async findSubmission(name) {
    const job = (await this.queue({})).find((one) => one.name === name);
    return job ? { arrayId: job.id, jobIds: [job.id] } : null;
  }

  async logPaths({ id }) {
    return { stdout: `${this.folder}/${id}/log`, stderr: `${this.folder}/${id}/log` };
  }

  async act(_action, jobs) {
    await this.run(jobs.map(({ id }) => `echo yes >${id}/cancelled; kill $(cat ${id}/pid)`).join('\n'));
  }

  private run(script) {
    return runForText(this.shell, { label: 'Using the queue', script: `cd ${quote(this.folder)} || exit\n${script}` });
  }
}

export const minimalIn = (folder: string): SchedulerType => ({
  kind: 'minimal',
  label: 'Minimal',
  jobId: /^\d+\.head$/,
  open: (shell) => new Minimal(shell, folder),
});
