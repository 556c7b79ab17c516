<script lang="ts">
  interface Props {
    /** The parts that are in use and out of service, from 0 to 1. The rest is free. */
    used: number;
    closed?: number;
  }
  const { used, closed = 0 }: Props = $props();
</script>

<span class="meter fixed" aria-hidden="true">
  <span class="used" style:flex-grow={used}></span>
  <span class="closed" style:flex-grow={closed}></span>
  <span class="free" style:flex-grow={Math.max(0, 1 - used - closed)}></span>
</span>

<style>
  .meter {
    display: flex;
    width: var(--meter-width, 56px);
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
  }
  .used {
    background: var(--fill-running);
  }
  .closed {
    background: var(--fill-quiet);
    opacity: 0.6;
  }
  .free {
    background: var(--fill-good);
    opacity: 0.3;
  }
</style>
