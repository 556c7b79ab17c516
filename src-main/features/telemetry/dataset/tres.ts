import type { FoundPath } from '../files/local-file';
import { select, withNamedTable, type Reader } from './tables';

/** The name of each trackable resource, by its id. */
export type TresNames = Record<string, string>;

/** Slurm fixes the ids up to 8. The others are the site's, as release 202201 has them. */
const SLURM_TRES = { 1: 'cpu', 2: 'mem', 3: 'energy', 4: 'node', 5: 'billing', 6: 'fs', 7: 'vmem', 8: 'pages' };
export const USUAL_TRES: TresNames = { ...SLURM_TRES, 1001: 'gpu:tesla', 1002: 'gpu:volta' };
export const TRES_IDS = { cpu: '1', memory: '2', node: '4' };

export function readTresNames(file: FoundPath, reader: Reader): Promise<TresNames> {
  const expected = { kind: 'a TRES mapping', needs: ['tres_id', 'resource_type'] as [string, string] };
  return withNamedTable(file, expected, reader, async (table) => {
    const rows = await select<{ id: string; name: string }>(
      `FROM (SELECT ${table.digits('tres_id')} AS id, ${table.text('resource_type')} AS name FROM ${table.rows})
      WHERE id IS NOT NULL AND name IS NOT NULL`,
    );
    const listed = Object.fromEntries(rows.map(({ id, name }) => [id, name.replace(/^gres\//, '')]));
    return { ...USUAL_TRES, ...listed, ...SLURM_TRES };
  });
}

/** `1=20,1002=1` by name. */
export function decodeTres(list: string | null, names: TresNames): Record<string, number> {
  const pairs = [...(list ?? '').matchAll(/(\d+)=(\d+)/g)];
  return Object.fromEntries(pairs.map(([, id = '', amount]) => [names[id] ?? `TRES ${id}`, Number(amount)]));
}

/** A list with a comma at either end, so that a key is always found whole, and never inside another key or a value. */
export const listSql = (text: string): string =>
  `',' || CASE WHEN contains(${text}, ' ') THEN replace(${text}, ' ', '') ELSE ${text} END || ','`;

/** The amount of one id in such a list. Splitting the list would take three times as long. */
export function amountSql(list: string, id: string): string {
  const key = `,${id}=`;
  const rest = `substr(${list}, strpos(${list}, '${key}') + ${key.length})`;
  return `CASE WHEN contains(${list}, '${key}') THEN try_cast(left(${rest}, strpos(${rest}, ',') - 1) AS BIGINT) END`;
}

/** Where a site tracks both, `gpu` is the total of the `gpu:model` entries, and not one more. */
export function gpusSql(list: string, names: TresNames): string {
  const sum = (pattern: RegExp): string =>
    Object.keys(names)
      .filter((id) => pattern.test(names[id] ?? ''))
      .map((id) => `coalesce(${amountSql(list, id)}, 0)`)
      .join(' + ') || '0';
  return `greatest(${sum(/^gpu$/i)}, ${sum(/^gpu:/i)})`;
}
