/* eslint-disable svelte/prefer-svelte-reactivity -- only `progress` is watched */
import { newToken } from '$contract/common';
import type { Telemetry } from '$contract/telemetry';
import { api, onEvent } from '../../state/core';

/** Calls that can take long: how far they are, and the way to cancel them. */
export class Load {
  /** Null while nothing runs, or has not yet said how far it is. */
  progress = $state.raw<{ step: string; share: number | null } | null>(null);
  private readonly tokens = new Set<string>();

  async run<T>(call: (token: string) => Promise<T>, onSoFar?: (soFar: Telemetry) => void): Promise<T> {
    const token = newToken();
    this.tokens.add(token);
    const stopListening = onEvent('loading', (event) => {
      if (event.token !== token) return;
      this.progress = event;
      if (event.soFar?.streams.length) onSoFar?.(event.soFar);
    });
    try {
      return await call(token);
    } finally {
      stopListening();
      this.tokens.delete(token);
      if (this.tokens.size === 0) this.progress = null;
    }
  }

  cancel(): void {
    for (const token of this.tokens) api.cancelLoading({ token }).catch(() => undefined);
  }
}
