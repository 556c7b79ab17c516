<script lang="ts" generics="Value extends string">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import { Select } from 'bits-ui';
  import type { Choice } from './choices';

  type Props = Omit<Select.TriggerProps, 'value'> & { value: Value; choices: Choice[] };
  let { value = $bindable(), choices, ref = null, ...trigger }: Props = $props();

  // Forms listen for edits as they do with native controls.
  const announce = (): unknown => ref?.dispatchEvent(new Event('input', { bubbles: true }));
</script>

<Select.Root type="single" items={choices} bind:value onValueChange={announce}>
  <Select.Trigger bind:ref {...trigger}>
    <span class="clip grow">{choices.find((choice) => choice.value === value)?.label}</span>
    <ChevronDown size={13} aria-hidden="true" />
  </Select.Trigger>
  <Select.Portal>
    <Select.Content class="popup" align="start" sideOffset={4}>
      {#each choices as choice, index (index)}<Select.Item class="clip" {...choice}>{choice.label}</Select.Item>{/each}
    </Select.Content>
  </Select.Portal>
</Select.Root>
