<script lang="ts">
  import { describeGpus, type ClusterNode } from '$contract/nodes';
  import { formatBytes } from '$contract/common';
  import DataTable from '../../ui/DataTable.svelte';
  import { capitalise } from '../../ui/format';
  import Meter from '../../ui/Meter.svelte';
  import { sortRows, widthFor, type Column } from '../../ui/table';
  import { propertyText, tellingProperties, type Filtered } from './node-filter';
  import { amountOf, CONDITION_LOOKS, describeState, fullness, type Resource } from './node-looks';
  import type { NodeView } from './node-view.svelte';

  /** The columns come from `all`, so that they hold still while the filter changes. */
  const { all, nodes, fits, view, units }: Filtered & { all: ClusterNode[]; view: NodeView; units: string } = $props();

  type NodeColumn = Column<ClusterNode> & { text(node: ClusterNode): string; resource?: Resource };
  const PROPERTY_COLUMNS = 6;

  function textColumn(key: string, label: string, text: NodeColumn['text']): NodeColumn {
    return { key, label, width: Math.max(76, widthFor(label, all.map(text))), grow: 0.4, value: text, text };
  }

  /** It sorts by what is free. */
  function amountColumn(resource: Resource, label: string, text: NodeColumn['text']): NodeColumn[] {
    if (!all.some(text)) return [];
    const value = (node: ClusterNode): number | null => {
      const amount = amountOf(node, resource);
      return amount && (node.available ? amount.total - amount.used : 0);
    };
    return [{ key: resource, label, width: 68 + widthFor('', all.map(text)), grow: 0.2, value, text, resource }];
  }

  const memoryText = ({ memory }: ClusterNode): string =>
    memory && memory.used !== null ? `${formatBytes(memory.used)}/${formatBytes(memory.total)}` : '';
  const ownColumns = $derived([
    textColumn('name', 'Node', ({ name }) => name),
    { ...textColumn('state', 'State', describeState), width: 120, grow: 2 },
    ...amountColumn('cpus', `${capitalise(units)} in use`, ({ cpus }) => `${cpus.used}/${cpus.total}`),
    ...amountColumn('memory', 'Memory in use', memoryText),
    ...amountColumn('gpus', 'GPUs in use', describeGpus),
    ...tellingProperties(all)
      .slice(0, PROPERTY_COLUMNS)
      .map((name) => textColumn(`property:${name}`, name, (node) => propertyText(node, name))),
  ]);
  const fitText = (node: ClusterNode): string => (fits?.get(node) === 'now' ? 'Now' : 'When empty');
  const columns: NodeColumn[] = $derived(
    fits
      ? ownColumns.toSpliced(1, 0, { key: 'fit', label: 'Fits', width: 96, value: fitText, text: fitText })
      : ownColumns,
  );
  const rows = $derived(sortRows(nodes, columns, view.sort));

  function toneOf(node: ClusterNode, key: string): string | undefined {
    if (key === 'fit') return fits?.get(node) === 'now' ? 'var(--good)' : 'var(--text-soft)';
    return key === 'state' && !node.available ? `var(--${CONDITION_LOOKS[node.condition].tone})` : undefined;
  }
</script>

<DataTable
  label="Nodes"
  {rows}
  {columns}
  keyOf={({ name }) => name}
  bind:sort={view.sort}
  selection={view.selection}
  multiple={false}
>
  {#snippet cell(node, key)}
    {const column = $derived(columns.find((one) => one.key === key))}
    {const text = $derived(column?.text(node))}
    {const share = $derived(column?.resource ? fullness(node, column.resource) : null)}
    {#if share !== null}<Meter used={share} closed={node.available ? 0 : 1 - share} />{/if}
    <span class="clip" title={text} style:color={toneOf(node, key)}>{text}</span>
  {/snippet}
</DataTable>
