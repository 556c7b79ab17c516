<script lang="ts">
  import { colourOf } from './line-style';
  import type { Line } from './lines';

  interface Props {
    keys: Line[];
    isOn: (key: string) => boolean;
    /** Gets the keys that are on from now. */
    onchange: (keys: string[]) => void;
  }
  const { keys, isOn, onchange }: Props = $props();

  function toggle({ key, stream }: Line, alone: boolean): void {
    const stays = (other: Line): boolean =>
      other.key === key ? alone || !isOn(key) : isOn(other.key) && !(alone && other.stream.kind === stream.kind);
    onchange(keys.filter(stays).map((line) => line.key));
  }
</script>

<div class="row small" role="group" aria-label="Lines">
  {#each keys as line (line.key)}
    <button
      type="button"
      class="row"
      aria-pressed={isOn(line.key)}
      title="Click to show or hide it, and Shift-click to show it alone"
      style:--colour={colourOf(line.colour)}
      onclick={({ shiftKey }) => toggle(line, shiftKey)}
    >
      <i class="fixed"></i><span class="clip">{line.keyLabel}</span>
    </button>
  {/each}
  {#if keys.some(({ key }) => !isOn(key))}
    <button type="button" class="link" onclick={() => onchange(keys.map(({ key }) => key))}>Show all</button>
  {/if}
</div>

<style>
  div {
    flex: auto;
    flex-wrap: wrap;
    gap: 3px 4px;
    max-height: 78px;
    overflow-y: auto;
  }
  button {
    gap: 5px;
    max-width: 300px;
    height: 24px;
    padding: 0 8px;
    border-radius: 12px;
  }
  [aria-pressed='false'] {
    color: var(--text-soft);
  }
  [aria-pressed='true'] {
    background: var(--surface-hover);
  }
  i {
    width: 9px;
    height: 9px;
    border: 1.5px solid var(--colour);
    border-radius: 50%;
  }
  [aria-pressed='true'] i {
    background: var(--colour);
  }
</style>
