import type { Job } from '$contract/jobs';
import { STATE_LOOKS } from '../../ui/states';

const FIELDS = new Map<string, (job: Job) => (string | null)[]>([
  ['id', (job) => [job.id]],
  ['name', (job) => [job.name, job.runName]],
  ['user', (job) => [job.user]],
  ['state', (job) => [job.state, STATE_LOOKS[job.state].label]],
  ['partition', (job) => [job.partition]],
  ['queue', (job) => [job.partition]],
  ['account', (job) => [job.account]],
  ['node', (job) => job.nodes],
  ['gpu', (job) => (job.gpus > 0 ? ['', ...job.gpuModels] : [])],
  ['reason', (job) => [job.reason]],
]);

const everything = (job: Job): (string | null)[] => [
  [
    job.id,
    job.name,
    job.runName,
    STATE_LOOKS[job.state].label,
    job.state,
    job.partition,
    job.reason,
    job.user,
    ...job.nodes,
    ...job.gpuModels,
  ].join(' '),
  ...Object.values(job.properties).flat(),
];

/** Every word must occur: anywhere, or as `field:a,b` one of them in that field or added column. A leading `-` turns a word round. */
export function jobFilter(filter: string): ((job: Job) => boolean) | null {
  const tests = filter
    .split(/\s+/)
    .filter((word) => /[^-]/.test(word))
    .map((word) => {
      const [, minus, rest = ''] = /^(-?)(.*)$/.exec(word) ?? [];
      const [, name = '', value = ''] = /^(\w+):(.*)$/.exec(rest) ?? [];
      const field = FIELDS.get(name.toLowerCase());
      const [whole, choices] = [[rest.toLowerCase()], value.toLowerCase().split(',')];
      return (job: Job): boolean => {
        const own = field?.(job) ?? (Object.hasOwn(job.properties, name) ? job.properties[name] : undefined);
        const occurs = (own ?? everything(job)).some(
          (text) => text !== null && (own ? choices : whole).some((wanted) => text.toLowerCase().includes(wanted)),
        );
        return occurs !== (minus === '-');
      };
    });
  return tests.length > 0 ? (job) => tests.every((test) => test(job)) : null;
}
