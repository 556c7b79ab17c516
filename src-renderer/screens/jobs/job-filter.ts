import type { Job } from '$contract/jobs';
import { STATE_LOOKS } from '../../ui/states';

type Occurs = (text: string | null) => boolean;
type Field = (job: Job, occurs: Occurs) => boolean;

const inPartition: Field = (job, occurs) => occurs(job.partition);
const FIELDS = new Map<string, Field>([
  ['id', (job, occurs) => occurs(job.id)],
  ['name', (job, occurs) => occurs(job.name) || occurs(job.runName)],
  ['user', (job, occurs) => occurs(job.user)],
  [
    'state',
    (job, occurs) => occurs(job.state) || occurs(STATE_LOOKS[job.state].label) || (job.isStuck && occurs('stuck')),
  ],
  ['partition', inPartition],
  ['queue', inPartition],
  ['account', (job, occurs) => occurs(job.account)],
  ['node', (job, occurs) => job.nodes.length > 0 && job.nodes.some(occurs)],
  ['gpu', (job, occurs) => job.gpus > 0 && (occurs('') || job.gpuModels.some(occurs))],
  ['reason', (job, occurs) => occurs(job.reason)],
]);

/** Neighbours in a queue share most texts, so the last answer is kept. */
function finder(choices: string[]): Occurs {
  const pattern = new RegExp(choices.map((text) => text.replace(/[^\w\s]/g, '\\$&')).join('|'), 'i');
  let last: string | null = null;
  let answer = false;
  return (text) => text !== null && (text === last ? answer : (answer = pattern.test((last = text))));
}

function wordTest(word: string): (job: Job) => boolean {
  const [, name = '', value = ''] = /^(\w+):(.*)$/.exec(word) ?? [];
  const [field, chosen, whole] = [FIELDS.get(name.toLowerCase()), finder(value.split(',')), finder([word])];
  if (field) return (job) => field(job, chosen);
  const anywhere = [...new Set(FIELDS.values())].map((look) => ({ look, occurs: finder([word]) }));
  return (job) => {
    if (name && Object.hasOwn(job.properties, name)) return job.properties[name]?.some(chosen) ?? false;
    for (const { look, occurs } of anywhere) if (look(job, occurs)) return true;
    for (const property in job.properties) if (job.properties[property]?.some(whole)) return true;
    return false;
  };
}

/** Every word must occur: anywhere, or as `field:a,b` one of them in that field or added column. A leading `-` negates a word. */
export function jobFilter(filter: string): ((job: Job) => boolean) | null {
  const tests = filter
    .split(/\s+/)
    .filter((word) => /[^-]/.test(word))
    .map((word) => ({ holds: wordTest(word.replace(/^-/, '')), wanted: !word.startsWith('-') }));
  return tests.length > 0 ? (job) => tests.every(({ holds, wanted }) => holds(job) === wanted) : null;
}
