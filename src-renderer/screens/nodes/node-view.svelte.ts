import type { SchedulerInfo } from '$contract/clusters';
import { api } from '../../state/core';
import { Selection } from '../../ui/selection.svelte';
import type { Sort } from '../../ui/table';
import { NO_FILTER, type NodeFilter } from './node-filter';
import type { Measure } from './node-looks';
import { Remote } from '../../state/remote.svelte';

export type Tab = 'workers' | 'map' | 'table' | 'partitions' | 'reservations' | 'limits';

/** The views that a cluster has. */
export function tabsOf(info: SchedulerInfo | null): { value: Tab; label: string }[] {
  return [
    ...(info?.capabilities.workers ? [{ value: 'workers' as const, label: 'Workers' }] : []),
    { value: 'map', label: 'Map' },
    { value: 'table', label: 'Table' },
    ...(info?.capabilities.resources.includes('partition')
      ? ([
          { value: 'partitions', label: `${info.words.partition ?? 'Partition'}s` },
          { value: 'reservations', label: 'Reservations' },
          { value: 'limits', label: 'Your limits' },
        ] as const)
      : []),
  ];
}

/** What the Nodes screen knows of one cluster, and how the user has arranged it. It outlasts a look at another screen. */
export class NodeView {
  /** Null for the first that the cluster has. */
  tab = $state<Tab | null>(null);
  filter = $state<NodeFilter>({ ...NO_FILTER });
  measure = $state<Measure>('fullest');
  sort = $state<Sort>({ key: 'name', descending: false });
  readonly selection = new Selection();
  readonly nodes = new Remote((fresh) => api.readNodes({ cluster: this.cluster, fresh }));
  readonly workers = new Remote(() => api.readPool({ cluster: this.cluster }));
  readonly partitions = new Remote((fresh) => api.readPartitions({ cluster: this.cluster, fresh }));
  readonly reservations = new Remote((fresh) => api.readReservations({ cluster: this.cluster, fresh }));
  readonly limits = new Remote((fresh) => api.readAllowance({ cluster: this.cluster, fresh }));

  constructor(private readonly cluster: string) {}

  /** Goes to the map, with nothing but this filter. */
  show(filter: Partial<NodeFilter>): void {
    this.filter = { ...NO_FILTER, ...filter };
    if (this.tab !== 'table') this.tab = 'map';
  }
}

const views: Record<string, NodeView | undefined> = Object.create(null) as Record<string, NodeView>;

export const nodeViewOf = (cluster: string): NodeView => (views[cluster] ??= new NodeView(cluster));
