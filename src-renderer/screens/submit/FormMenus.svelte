<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import Save from '@lucide/svelte/icons/save';
  import Trash2 from '@lucide/svelte/icons/trash-2';
  import { baseName } from '$contract/files';
  import type { SweepDraft, Template } from '$contract/preferences';
  import type { SweepDefinition } from '$contract/sweeps';
  import { RESOURCE_NAMES } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { picker } from '../../state/file-picker.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Menu, { type MenuItem } from '../../ui/Menu.svelte';
  import { saveFile } from '../../ui/save-file';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import { definitionOf, draftOf } from './draft';

  interface Props {
    cluster: ClusterView;
    current: () => SweepDraft;
    onopen: (draft: SweepDraft, origin: string) => void;
  }
  const { cluster, current, onopen }: Props = $props();

  let examples = $state.raw<{ title: string; definition: SweepDefinition }[]>([]);
  let templates = $state.raw<Template[]>([]);
  /** The name in the dialog for saving a template, while that is open. */
  let naming = $state<string | null>(null);

  const loadTemplates = async (): Promise<void> => void (templates = await api.listTemplates({}));
  loadTemplates().catch(toasts.report);
  api.listExamples({}).then((found) => (examples = found), toasts.report);

  async function openFile(remote: boolean): Promise<void> {
    const { id } = cluster;
    if (remote) await api.connect({ cluster: id });
    const request = {
      cluster: id,
      title: 'Choose a script or a sweep file',
      what: 'file',
      start: current().batch?.from ?? current().workdir,
    } as const;
    const [path] = await (remote ? picker.pick(request) : picker.pickLocal('file'));
    if (path === undefined) return;
    onopen(draftOf(await api.openDefinition({ cluster: id, path, remote })), baseName(path));
  }

  async function saveSweepFile(): Promise<void> {
    const draft = current();
    saveFile(
      `${draft.name}.yaml`,
      await api.formatDefinition({ definition: definitionOf(draft, RESOURCE_NAMES) }),
      'application/yaml',
    );
  }

  const openItems: MenuItem[] = $derived([
    { label: 'A script or sweep file on this computer…', run: () => openFile(false).catch(toasts.report) },
    ...(cluster.ssh
      ? [{ label: `A script or sweep file on ${cluster.title}…`, run: () => openFile(true).catch(toasts.report) }]
      : []),
    ...templates.map(({ name, draft }) => ({
      label: name,
      group: 'Your templates',
      run: () => onopen(structuredClone(draft), `the template ${name}`),
    })),
    ...examples.map(({ title, definition }) => ({
      label: title,
      group: 'Examples',
      run: () => onopen(draftOf(structuredClone(definition)), `the example ${title}`),
    })),
  ]);
</script>

<Menu label="Open" icon={FolderOpen} items={openItems} />
<Menu
  label="Save"
  icon={Save}
  items={[
    { label: 'As a template…', run: () => (naming = current().name) },
    { label: 'As a sweep file', run: () => saveSweepFile().catch(toasts.report) },
  ]}
/>

{#if naming !== null}
  <TaskDialog
    title="Save as a template"
    action={templates.some(({ name }) => name === naming?.trim()) ? 'Replace it' : 'Save the template'}
    task={() => api.saveTemplate({ template: { name: naming ?? '', draft: current() } }).then(loadTemplates)}
    onclose={() => (naming = null)}
  >
    <TextField
      label="Template name"
      help="It appears under Open, for every cluster."
      bind:value={naming}
      data-initial-focus
    />
    <ul>
      {#each templates as { name } (name)}
        <li class="row">
          <span class="clip grow">{name}</span>
          <Button
            kind="ghost"
            icon={Trash2}
            label="Delete the template {name}"
            onclick={() => api.removeTemplate({ name }).then(loadTemplates, toasts.report)}
          />
        </li>
      {/each}
    </ul>
  </TaskDialog>
{/if}
