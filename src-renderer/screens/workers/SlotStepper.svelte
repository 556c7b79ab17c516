<script lang="ts">
  import Minus from '@lucide/svelte/icons/minus';
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../ui/Button.svelte';

  interface Props {
    name: string;
    slots: number;
    onchange: (slots: number) => Promise<void>;
  }
  const { name, slots, onchange }: Props = $props();

  /** Several clicks in a row make one change. */
  const SETTLE_MS = 300;
  /** What the user has typed or asked for, until the head has answered. A refresh must not overwrite it. */
  let draft = $state<string | null>(null);
  let timer: number | undefined;
  const text = $derived(draft ?? String(slots));
  const isValid = $derived(/^\d+$/.test(text.trim()));

  async function send(): Promise<void> {
    clearTimeout(timer);
    const sent = draft;
    if (sent !== null && isValid) await onchange(Number(sent));
    if (draft === sent) draft = null;
  }

  function step(by: number): void {
    draft = String(Math.max(0, (isValid ? Number(text) : slots) + by));
    clearTimeout(timer);
    timer = window.setTimeout(() => void send(), SETTLE_MS);
  }
</script>

<div class="row tight">
  <Button icon={Minus} label="Fewer slots on {name}" onclick={() => step(-1)} />
  <input
    aria-label="Slots on {name}"
    aria-invalid={!isValid}
    inputmode="numeric"
    bind:value={() => text, (typed) => (draft = typed)}
    onchange={send}
  />
  <Button icon={Plus} label="More slots on {name}" onclick={() => step(1)} />
</div>

<style>
  div > input {
    flex: none;
    width: 48px;
    padding: 0;
    text-align: center;
  }
</style>
