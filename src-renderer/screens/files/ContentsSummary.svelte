<script lang="ts">
  import { baseName, describeContents, type Contents } from '$contract/files';
  import type { Problem } from '$contract/common';
  import Notice from '../../ui/Notice.svelte';

  const { paths, contents }: { paths: string[]; contents: Contents | Problem | null } = $props();
  const NAMES_SHOWN = 8;
  const names = $derived(paths.slice(0, NAMES_SHOWN).map((path) => baseName(path).replaceAll('\n', '↵')));
</script>

<pre class="soft">{names.join('\n')}{paths.length > NAMES_SHOWN ? `\nand ${paths.length - NAMES_SHOWN} more` : ''}</pre>
{#if contents && 'message' in contents}
  <Notice problem={contents} />
{:else}
  <p role="status">{contents ? `In all: ${describeContents(contents)}.` : 'Counting the files…'}</p>
{/if}

<style>
  pre {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
