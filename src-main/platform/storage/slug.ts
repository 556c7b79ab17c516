/** A name reduced to what is safe in a file name, a job name and a URL. */
export function slug(name: string, fallback: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain.match(/[a-z0-9_]+/g) ?? [fallback];
  return words.join('-').slice(0, 40).replace(/-$/, '');
}
