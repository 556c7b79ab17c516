<script lang="ts">
  import type { About } from '$contract/clusters';
  import logo from '../../../assets/icon.svg';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import { copyDiagnostics } from '../palette/commands.svelte';

  const { onclose }: { onclose: () => void } = $props();

  let about = $state.raw<About | null>(null);
  api.getAbout({}).then((given) => (about = given), toasts.report);
</script>

<Dialog title="About Jobdeck" width={520} {onclose} onsubmit={onclose}>
  <div class="row">
    <img src={logo} alt="" width="44" height="44" />
    <div>
      <h3>Version {about?.version}</h3>
      <p class="soft">{about?.runtime}</p>
    </div>
  </div>
  <dl class="wrap">
    <dt class="soft">Data folder</dt>
    <dd class="code">{about?.dataFolder}</dd>
    <dt class="soft">Log file</dt>
    <dd class="code">{about?.logFile}</dd>
  </dl>
  <p class="soft">
    Free software under the MIT licence. THIRD-PARTY-NOTICES.txt, which is installed with it, has the licences of its
    parts.
  </p>
  {#snippet buttons()}
    <Button onclick={copyDiagnostics}>Copy diagnostics</Button>
    <span class="grow"></span>
    <Button kind="primary" type="submit" data-initial-focus>Close</Button>
  {/snippet}
</Dialog>

<style>
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 4px 12px;
  }
  dt {
    white-space: nowrap;
  }
</style>
