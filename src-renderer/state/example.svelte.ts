import { api } from './core';
import { preferences } from './preferences.svelte';
import { toasts } from './toasts.svelte';

/** Submits the example sweep on this computer and opens its page. */
class Example {
  starting = $state(false);

  async run(): Promise<void> {
    this.starting = true;
    await api
      .submitExample({})
      .then(({ id, cluster }) => preferences.go({ cluster, screen: 'sweeps', sweep: id }), toasts.report);
    this.starting = false;
  }
}

export const example = new Example();
