const CONDITIONS: Record<string, string | undefined> = {
  after: 'to start',
  afterany: 'to end',
  afterok: 'to complete',
  afternotok: 'to fail',
  aftercorr: 'to complete the task of the same index',
  afterburstbuffer: 'to end and stage out',
};
const MOST_NAMED = 5;

/** Words `afterok:12(unfulfilled),afterany:13_*(failed)`, in which `?` in place of the comma means any one. */
export function describeDependency(text: string): string | null {
  const parts = [...text.matchAll(/(\w+)(?::(\d+(?:_\d+)?)(?:_\*)?(?:\+(\d+))?)?\((\w+)\)/g)];
  const failed = parts.filter((part) => part[4] === 'failed');
  const isEither = text.includes('?');
  const isHopeless = failed.length > 0 && (!isEither || failed.length === parts.length);
  const named = (isHopeless ? failed : parts.filter((part) => part[4] !== 'failed')).map(
    ([, kind = '', id, minutes]) =>
      id === undefined
        ? 'your earlier jobs of the same name to end'
        : `job ${id} ${CONDITIONS[kind] ?? `(${kind})`}${minutes ? ` and ${minutes} min to pass` : ''}`,
  );
  if (named.length === 0) return null;
  const shown =
    named.length > MOST_NAMED ? [...named.slice(0, MOST_NAMED), `${named.length - MOST_NAMED} more`] : named;
  const list = shown.join(isEither ? ', or for ' : ', and for ');
  return `It waits for ${list}${isHopeless ? ', which can no longer happen' : ''}.`;
}
