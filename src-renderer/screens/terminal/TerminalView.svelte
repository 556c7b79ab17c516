<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { SIGNS_IN_AGAIN, type Terminal } from '$contract/interactive';
  import { api, onEvent } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { terminals } from '../../state/terminals.svelte';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { createTerminal, currentTheme } from './xterm-setup';

  const { terminal, isShown, onsearch }: { terminal: Terminal; isShown: boolean; onsearch: () => void } = $props();

  /** Confirming every key's echo would double the calls. */
  const CONFIRM_STEP = 16 * 1024;
  const isMac = navigator.userAgent.includes('Macintosh');
  const id = untrack(() => terminal.id);
  let box: HTMLElement;
  let parts = $state.raw<Awaited<ReturnType<typeof createTerminal>> | null>(null);
  const wasClosed = (): void => undefined;
  const needsSignIn = $derived(terminal.problem?.field === SIGNS_IN_AGAIN);

  export const find = (text: string, isBackwards: boolean): boolean =>
    (isBackwards ? parts?.search.findPrevious(text) : parts?.search.findNext(text)) ?? false;
  export const focus = (): void => parts?.xterm.focus();

  /** Ctrl and a letter belong to the shell, so Shift is added. Gives whether the shell is to get the key. */
  function onKey(event: KeyboardEvent): boolean {
    const isOurs = isMac ? event.metaKey : event.ctrlKey && (event.shiftKey || /^(Digit|Backquote)/.test(event.code));
    const letter = isOurs && event.type === 'keydown' ? event.key.toLowerCase() : '';
    if (letter === 'c') void navigator.clipboard.writeText(parts?.xterm.getSelection() ?? '');
    if (letter === 'f') onsearch();
    if (letter === 'c' || letter === 'f') event.preventDefault();
    // The browser pastes by itself, and the window has its shortcuts.
    return !(isOurs && (isMac || /^(Key[CFV]|Backquote)/.test(event.code) || !event.shiftKey));
  }

  async function connect({ xterm }: NonNullable<typeof parts>, stops: (() => void)[]): Promise<void> {
    let [shown, confirmed] = [0, 0];
    const show = ({ text, end }: { text: string; end: number }): void => {
      if (end <= shown) return;
      xterm.write(text.slice(shown - end), () => {
        if (end - confirmed >= CONFIRM_STEP) api.confirmTerminal({ id, end: (confirmed = end) }).catch(wasClosed);
      });
      shown = end;
    };
    const early: Parameters<typeof show>[0][] = [];
    let take = (output: (typeof early)[number]): unknown => early.push(output);
    stops.push(onEvent('terminal-output', (output) => output.id === id && take(output)));
    for (const output of [await api.readTerminal({ id })].concat(early)) show(output);
    take = show;
  }

  onMount(() => {
    const stops: (() => void)[] = [];
    const starting = createTerminal().then(async (made) => {
      const { xterm, fit } = made;
      const observer = new ResizeObserver(() => {
        if (box.clientHeight === 0) return;
        fit.fit();
        api.resizeTerminal({ id, size: { columns: xterm.cols, rows: xterm.rows } }).catch(wasClosed);
      });
      xterm.open(box);
      xterm.attachCustomKeyEventHandler(onKey);
      xterm.onData((text) => void api.writeTerminal({ id, text }).catch(wasClosed));
      xterm.onBinary((text) => void api.writeTerminal({ id, text, isBinary: true }).catch(wasClosed));
      observer.observe(box);
      stops.push(
        () => observer.disconnect(),
        () => xterm.dispose(),
      );
      parts = made;
      await connect(made, stops).catch(wasClosed);
    });
    return () => void starting.then(() => stops.forEach((stop) => stop()));
  });

  $effect(() => {
    void preferences.isDark;
    if (parts) parts.xterm.options.theme = currentTheme();
  });
  $effect(() => {
    if (isShown) focus();
  });
</script>

<div class="view column" hidden={!isShown} role="group" aria-label="Terminal {terminal.title}">
  {#if terminal.state === 'ended'}
    <Notice
      banner
      tone={terminal.problem && !needsSignIn ? 'bad' : 'waiting'}
      problem={terminal.problem ?? { message: `The shell has ended with status ${terminal.exitCode ?? ''}.` }}
    >
      <Button onclick={() => terminals.open(terminal.place, { replaces: id, signsInAgain: needsSignIn })}>
        {needsSignIn ? 'Sign in again' : 'Open it again'}
      </Button>
    </Notice>
  {:else if terminal.state === 'opening'}
    <p class="soft" role="status">{terminal.place.interactive ? 'Waiting for its set-up…' : 'Connecting…'}</p>
  {/if}
  <div class="screen" bind:this={box}></div>
</div>

<style>
  .view {
    position: relative;
    flex: 1;
    min-height: 0;
    background: var(--surface-sunken);
  }
  .view[hidden] {
    display: none;
  }
  p {
    position: absolute;
    z-index: 1;
    inset: 6px auto auto 40px;
  }
  .screen {
    flex: 1;
    min-height: 0;
    margin: 6px 0 4px var(--gutter);
    overflow: hidden;
  }
  .screen :global(.xterm-viewport) {
    background: none;
  }
</style>
