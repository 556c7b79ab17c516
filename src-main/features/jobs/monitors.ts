import type { ClusterRegistry } from '../clusters/registry';
import type { Cluster } from '../clusters/cluster';
import type { JobBoardUpdate } from '../../contract/jobs';
import type { ClusterList } from '../../contract/clusters';
import { JobCache } from './job-cache';
import { JobMonitor } from './job-monitor';

/** One monitor per cluster, made on first use. */
export class Monitors {
  visible = true;
  private readonly monitors = new Map<Cluster, JobMonitor>();
  private readonly lastSeen = new Map<string, { online: boolean; slots: number | null }>();
  private retiring: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly home: string,
    private readonly clusters: ClusterRegistry,
    private readonly onUpdate: (update: JobBoardUpdate) => void,
  ) {
    clusters.onRetire = (cluster) => {
      this.retiring = Promise.all([this.retiring, this.monitors.get(cluster)?.close()]);
      this.monitors.delete(cluster);
    };
  }

  /** Throws if the cluster is no longer saved. */
  on(id: string): JobMonitor {
    return this.of(this.clusters.get(id));
  }

  /** Polls soon, since the queue has just been changed. */
  hurry(id: string): void {
    if (this.clusters.find(id)) this.on(id).hurry();
  }

  of(cluster: Cluster): JobMonitor {
    const monitor = this.monitors.get(cluster) ?? new JobMonitor(cluster, this.home, () => this.visible, this.onUpdate);
    this.monitors.set(cluster, monitor);
    return monitor;
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    for (const monitor of this.monitors.values()) monitor.reschedule();
  }

  /** Polls a cluster that has come back or has new slots, and applies new intervals. */
  follow({ clusters }: ClusterList): void {
    for (const { id, link, slots } of clusters) {
      const before = this.lastSeen.get(id);
      const online = link.state === 'online';
      this.lastSeen.set(id, { online, slots });
      const monitor = [...this.monitors.values()].find(({ cluster }) => cluster.id === id);
      if (online && before && (!before.online || before.slots !== slots)) monitor?.refreshUnlessBusy();
      else monitor?.reschedule();
    }
  }

  /** Deletes the cached jobs of a cluster that was removed. */
  async forget(id: string): Promise<void> {
    await this.retiring;
    await new JobCache(this.home, id, '').remove();
  }

  async close(): Promise<void> {
    await Promise.all([...this.monitors.values()].map((monitor) => monitor.close()));
  }
}
