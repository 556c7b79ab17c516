import { compareNaturally } from '$contract/jobs';
import { fitOf, hasProperty, type ClusterNode, type Fit, type NodeRequest, type Reservation } from '$contract/nodes';
import { parseMemory } from '$contract/common';
import { matcher } from '../../ui/table';

/** As it was typed. `feature` is `property=value`. */
export const NO_FILTER = {
  text: '',
  partition: '',
  feature: '',
  reservation: '',
  cpus: '',
  memory: '',
  gpus: '',
  gpuModel: '',
  onlyNow: false,
};
export type NodeFilter = typeof NO_FILTER;

/** A field that cannot be read is named in `invalid`, and asks for nothing. */
export function requestIn(filter: NodeFilter): { request: NodeRequest | null; invalid: string[] } {
  const invalid: string[] = [];
  const read = (field: 'cpus' | 'memory' | 'gpus', parse: (text: string) => number | null): number | undefined => {
    const text = filter[field].trim();
    if (text !== '' && parse(text) === null) invalid.push(field);
    return parse(text) ?? undefined;
  };
  const count = (text: string): number | null => (/^\d+$/.test(text) ? Number(text) : null);
  const request = {
    cpus: read('cpus', count),
    memory: read('memory', parseMemory),
    gpus: read('gpus', count),
    gpuModel: filter.gpuModel || undefined,
  };
  return { request: Object.values(request).some((part) => part !== undefined) ? request : null, invalid };
}

export const propertyText = (node: ClusterNode, name: string): string => node.properties[name]?.join(' | ') ?? '';

const searchTexts = new WeakMap<ClusterNode, string>();

function searchText(node: ClusterNode): string {
  const text =
    searchTexts.get(node) ??
    [
      ...[node.name, node.state, node.condition, node.reason],
      ...node.gpus.map(({ model }) => model),
      ...Object.entries(node.properties).flatMap(([name, values]) => values.map((value) => `${name}=${value}`)),
    ].join(' ');
  searchTexts.set(node, text);
  return text;
}

export interface Filtered {
  nodes: ClusterNode[];
  /** Null without a request. It has those that `onlyNow` leaves out too. */
  fits: ReadonlyMap<ClusterNode, Fit> | null;
}

export function filterNodes(all: ClusterNode[], filter: NodeFilter, reservations: Reservation[]): Filtered {
  const { partition, feature, onlyNow } = filter;
  const matches = matcher(filter.text);
  const [, property, value = ''] = /^([^=]+)=(.*)$/.exec(feature) ?? [];
  const reserved = filter.reservation && new Set(reservations.find(({ name }) => name === filter.reservation)?.nodes);
  const nodes = all.filter(
    (node) =>
      (!partition || hasProperty(node, 'partitions', partition)) &&
      (!property || hasProperty(node, property, value)) &&
      (!reserved || reserved.has(node.name)) &&
      (!matches || matches(searchText(node))),
  );
  const { request } = requestIn(filter);
  if (!request) return { nodes, fits: null };
  const fits = new Map(nodes.map((node) => [node, fitOf(node, request)]));
  return { nodes: nodes.filter((node) => (onlyNow ? fits.get(node) === 'now' : fits.get(node) !== 'no')), fits };
}

export const valuesOf = (nodes: ClusterNode[], name: string): string[] =>
  [...new Set(nodes.flatMap(({ properties }) => properties[name] ?? []))].sort(compareNaturally);

/** The properties that sort the nodes into kinds, those with the fewest kinds first. */
export function tellingProperties(nodes: ClusterNode[]): string[] {
  const tells = (name: string, kinds: number): boolean =>
    kinds > 1 &&
    (kinds < nodes.length || kinds < 8) &&
    nodes.some((node) => propertyText(node, name) !== node.name) &&
    // OAR numbers the sockets of a whole site under this name.
    name !== 'cpu';
  return Object.keys(nodes[0]?.properties ?? {})
    .map((name) => ({ name, kinds: new Set(nodes.map((node) => propertyText(node, name))).size }))
    .filter(({ name, kinds }) => tells(name, kinds))
    .sort((a, b) => a.kinds - b.kinds)
    .map(({ name }) => name);
}
