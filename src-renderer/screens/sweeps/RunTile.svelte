<script lang="ts">
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import type { Run } from '$contract/sweeps';
  import { describeParameters } from '../../ui/format';
  import { STATE_LOOKS } from '../../ui/states';

  interface Props extends HTMLButtonAttributes {
    run: Run;
    /** Its sweep, where several are shown. */
    of?: string;
    grows?: boolean;
  }
  const { run, of, grows = true, ...rest }: Props = $props();
  const look = $derived(STATE_LOOKS[run.state]);
  const words = $derived(`Run ${run.index}${of ? ` of ${of}` : ''}: ${look.label}. ${describeParameters(run)}`);
</script>

<button
  type="button"
  aria-label={words}
  title={words}
  style:--fill="var(--fill-{look.tone})"
  style:color="var(--{look.tone})"
  style:flex-grow={Number(grows)}
  {...rest}
>
  <look.icon size={14} aria-hidden="true" />
</button>

<style>
  button {
    position: relative;
    display: grid;
    flex: 1 0 24px;
    place-items: center;
    height: 24px;
    border-radius: 4px;
  }
  button::before {
    content: '';
    position: absolute;
    inset: 0;
    border-radius: inherit;
    background: var(--fill);
    opacity: 0.3;
  }
  button[aria-pressed='true'] {
    box-shadow: 0 0 0 2px var(--text);
  }
</style>
