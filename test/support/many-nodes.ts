/** The fields that Jobdeck asks sinfo for, as one line. */
export function sinfoLine(fields: Record<string, string | number>) {
  const { state = 'idle' } = fields;
  const usual = {
    ...{ name: 'n1', state, flags: state, cpus: '0/4/0/4', memory: 8000, memoryUsed: 0, load: '0.00' },
    ...{
      gres: '(null)',
      gresUsed: 'gpu:0',
      features: '(null)',
      partition: 'main*',
      reasonAt: 'Unknown',
      reason: 'none',
    },
  };
  return `${Object.values({ ...usual, ...fields }).join('\x1f')}\n`;
}

const KINDS = [
  { prefix: 'c', part: 0.72, cpus: 128, memory: 256_000, gpus: 0, model: '', partition: 'main*' },
  { prefix: 'm', part: 0.08, cpus: 64, memory: 2_048_000, gpus: 0, model: '', partition: 'bigmem' },
  { prefix: 'a', part: 0.12, cpus: 64, memory: 512_000, gpus: 4, model: 'a100', partition: 'gpu' },
  { prefix: 'h', part: 0.08, cpus: 96, memory: 1_024_000, gpus: 8, model: 'h100', partition: 'gpu' },
];

/** What sinfo would print for a busy cluster of this size, which no lab can hold. It is the same every time. */
export function manyNodes(count: number) {
  let seed = 7;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  let share = 1;
  return KINDS.flatMap(({ prefix, part, cpus, memory, gpus, model, partition }) =>
    Array.from({ length: Math.round(count * part) }, (_, index) => {
      // Neighbours tend to share a job.
      if (random() < 0.2) share = Math.max(0, Math.min(1, Math.round(random() * 20 - 5) / 8));
      const trouble = ['down*', 'drained', 'drained', 'reserved'][Math.floor(random() * 160)];
      const used = trouble ? 0 : share;
      const node = {
        name: `${prefix}${String(index + 1).padStart(4, '0')}`,
        state: trouble ?? (used === 0 ? 'idle' : used === 1 ? 'allocated' : 'mixed'),
        cpus: `${cpus * used}/${cpus * (1 - used)}/0/${cpus}`,
        ...{ memory, memoryUsed: memory * used * 0.75, features: index % 2 ? 'amd,ib' : 'intel,ib' },
        ...(gpus > 0 && { gres: `gpu:${model}:${gpus}`, gresUsed: `gpu:${model}:${Math.floor(gpus * used)}` }),
        reason: trouble?.startsWith('d') ? 'ECC errors' : 'none',
      };
      return sinfoLine({ ...node, partition }) + sinfoLine({ ...node, partition: 'scavenge' });
    }),
  ).join('');
}
