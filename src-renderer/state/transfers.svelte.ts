import type { Transfer } from '$contract/files';
import { api, onEvent } from './core';

class TransferState {
  private all = $state.raw<Transfer[]>([]);

  async load(): Promise<void> {
    onEvent('transfers', ({ transfers }) => (this.all = transfers));
    this.all = await api.listTransfers({});
  }

  on(cluster: string): Transfer[] {
    return this.all.filter((transfer) => transfer.cluster === cluster);
  }
}

export const transfers = new TransferState();
