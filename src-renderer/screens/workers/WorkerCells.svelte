<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleDashed from '@lucide/svelte/icons/circle-dashed';
  import CirclePause from '@lucide/svelte/icons/circle-pause';
  import OctagonX from '@lucide/svelte/icons/octagon-x';
  import Pause from '@lucide/svelte/icons/pause';
  import Play from '@lucide/svelte/icons/play';
  import SquareTerminal from '@lucide/svelte/icons/square-terminal';
  import Trash from '@lucide/svelte/icons/trash-2';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import { describeHardware, type Worker } from '$contract/clusters';
  import { now } from '../../state/clock';
  import Button from '../../ui/Button.svelte';
  import { formatAge } from '../../ui/format';
  import Meter from '../../ui/Meter.svelte';
  import SlotStepper from './SlotStepper.svelte';

  interface Props {
    worker: Worker;
    isAlone: boolean;
    /** How far the head's clock is ahead of this one. */
    clockOffset: number;
    onchange: (change: { slots?: number; assignsGpus?: boolean; paused?: boolean }) => Promise<void>;
    onterminal: () => void;
    onremove: () => void;
  }
  const { worker, isAlone, clockOffset, onchange, onterminal, onremove }: Props = $props();

  const LOOKS = {
    up: { label: 'Up', icon: CircleCheck, tone: 'good' },
    draining: { label: 'Draining', icon: CirclePause, tone: 'waiting' },
    drained: { label: 'Takes no runs', icon: CirclePause, tone: 'quiet' },
    paused: { label: 'Paused', icon: CirclePause, tone: 'waiting' },
    leaving: { label: 'Leaving', icon: CirclePause, tone: 'waiting' },
    new: { label: 'Not reached yet', icon: CircleDashed, tone: 'quiet' },
    faulty: { label: 'Passed over', icon: TriangleAlert, tone: 'bad' },
    lost: { label: 'Lost', icon: OctagonX, tone: 'bad' },
  };
  const { name, isHead, state, paused, running, slots, machine, heardAt, sharesFolder } = $derived(worker);
  const { label, icon: Icon, tone } = $derived(LOOKS[state]);
  const share = $derived(Math.min(1, running / (slots || 1)));
  const remarks = $derived([
    isHead ? !isAlone && 'head' : machine?.hostName !== name && machine?.hostName,
    sharesFolder === false && 'works in copies',
  ]);

  /** A change that is refused must not leave its tick. */
  async function chooseGpus(box: HTMLInputElement): Promise<void> {
    await onchange({ assignsGpus: box.checked });
    box.checked = worker.assignsGpus;
  }
</script>

<td>
  <div class="line name">{name}</div>
  <div class="soft small">{remarks.filter(Boolean).join(' · ')}</div>
</td>
<td>
  <div class="line row" style:color="var(--{tone})"><Icon size={15} aria-hidden="true" />{label}</div>
</td>
<td>
  <div class="line row"><Meter used={share} closed={state === 'up' ? 0 : 1 - share} />{running} of {slots}</div>
</td>
<td>
  {#if state !== 'leaving'}<SlotStepper {name} {slots} onchange={(wanted) => onchange({ slots: wanted })} />{/if}
</td>
<td>
  <div class="hardware">{machine ? describeHardware(machine) : '–'}</div>
  {#if machine?.gpus.length && state !== 'leaving'}
    <label class="row soft small">
      <input type="checkbox" checked={worker.assignsGpus} onchange={({ currentTarget }) => chooseGpus(currentTarget)} />
      One GPU for each run<span class="visually-hidden"> on {name}</span>
    </label>
  {/if}
</td>
<td>
  <div class="line row">
    <span class="grow">{isHead ? '–' : heardAt === null ? 'Never' : formatAge(now() + clockOffset - heardAt)}</span>
    <Button kind="ghost" icon={SquareTerminal} label="Open a terminal on {name}" onclick={onterminal} />
    {#if paused || (!isAlone && slots > 0)}
      <Button
        kind="ghost"
        icon={paused ? Play : Pause}
        label="{paused ? 'Resume' : 'Pause'} {name}"
        onclick={() => onchange({ paused: !paused })}
      />
    {/if}
    {#if !isHead && state !== 'leaving'}<Button
        kind="ghost"
        icon={Trash}
        label="Remove {name}"
        onclick={onremove}
      />{/if}
  </div>
</td>

<style>
  .line {
    line-height: var(--control-height);
    white-space: nowrap;
  }
  .name {
    font-weight: 600;
  }
  .hardware {
    padding-top: 6px;
  }
  .small {
    gap: 6px;
  }
  .name + .small {
    margin-top: -5px;
  }
</style>
