import type { Transfer } from '$contract/files';
import { api, onEvent } from './core';

class TransferState {
  private all = $state.raw<Transfer[]>([]);

  async load(): Promise<void> {
    onEvent('transfers', ({ transfers }) => (this.all = transfers));
    this.all = await api.listTransfers({});
  }

  /** A sweep's download is among them only while it runs. Its outcome is on the sweep's page. */
  on(cluster: string): Transfer[] {
    return this.all.filter((one) => one.cluster === cluster && (one.sweep === undefined || one.state === 'running'));
  }

  of(sweep: string): Transfer[] {
    return this.all.filter((transfer) => transfer.sweep === sweep);
  }
}

export const transfers = new TransferState();
