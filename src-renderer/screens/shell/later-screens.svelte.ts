import type OtherScreen from './OtherScreen.svelte';

/** All screens but the jobs. A start on the job table does not wait for them. */
class LaterScreens {
  component = $state.raw<typeof OtherScreen | null>(null);

  async load(): Promise<void> {
    this.component = (await import('./OtherScreen.svelte')).default;
  }
}

export const laterScreens = new LaterScreens();
