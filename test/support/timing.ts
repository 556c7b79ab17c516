export async function timed(work: () => Promise<unknown>) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export async function median(count: number, measure: () => Promise<number>) {
  const values: number[] = [];
  while (values.length < count) values.push(await measure());
  return values.sort((a, b) => a - b)[Math.floor(count / 2)];
}
