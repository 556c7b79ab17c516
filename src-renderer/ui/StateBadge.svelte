<script lang="ts">
  import type { RunState } from '$contract/sweeps';
  import { STATE_LOOKS } from './states';

  interface Props {
    state: RunState;
    /** Replaces the state's own word. */
    text?: string;
  }
  const { state, text }: Props = $props();
  const look = $derived(STATE_LOOKS[state]);
</script>

<span class="badge fixed" style:color="var(--{look.tone})">
  <look.icon size={14} strokeWidth={2.2} aria-hidden="true" />{text ?? look.label}
</span>

<style>
  .badge {
    display: inline-flex;
    align-items: center;
    gap: 5px;
    font-weight: 520;
    white-space: nowrap;
  }
</style>
