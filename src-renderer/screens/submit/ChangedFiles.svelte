<script lang="ts">
  import { FILES_HAVE_CHANGED } from '$contract/sweeps';

  /** Null until the user has chosen. */
  let { isFresh = $bindable() }: { isFresh: boolean | null } = $props();
</script>

<div class="stack tight" role="radiogroup" aria-label="Local files">
  <p><strong>{FILES_HAVE_CHANGED}</strong> Which should these runs use?</p>
  <label class="row"><input type="radio" value={true} bind:group={isFresh} />The files as they are now</label>
  <label class="row"><input type="radio" value={false} bind:group={isFresh} />The files that were sent before</label>
</div>
