<script lang="ts" generics="Row">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import { untrack, type Snippet } from 'svelte';
  import { offering } from './actions';
  import type { Selection } from './selection.svelte';
  import { columnWidths, type Column, type Sort } from './table';

  interface Props {
    label: string;
    /** Already sorted. */
    rows: Row[];
    columns: Column<Row>[];
    keyOf: (row: Row) => string;
    sort: Sort;
    selection: Selection;
    /** Whether rows have checkboxes, for selecting many. */
    multiple?: boolean;
    rowHeight?: number;
    /** A change of it means other rows altogether, so the table goes back to its top. */
    scrollKey?: string;
    cell: Snippet<[Row, string]>;
    /** A click or Enter. */
    onopen?: (row: Row) => void;
    /** The right or the left arrow. */
    onunfold?: (row: Row, unfolded: boolean) => void;
  }
  let {
    label,
    rows,
    columns,
    keyOf,
    sort = $bindable(),
    selection,
    multiple = true,
    rowHeight = 30,
    scrollKey,
    cell,
    onopen,
    onunfold,
  }: Props = $props();

  const HEADER_HEIGHT = 31;
  const CHECK_WIDTH = 40;
  const LINE_PADDING = 12;
  const SPARE_ROWS = 4;
  const id = $props.id();
  let viewport: HTMLElement;
  let scrollTop = $state(0);
  let height = $state(0);
  let width = $state(0);

  const keys = $derived(rows.map(keyOf));
  const pageRows = $derived(Math.ceil(height / rowHeight));
  // Only the rows in view exist in the page.
  const first = $derived(Math.max(0, Math.min(Math.floor(scrollTop / rowHeight), rows.length - pageRows) - SPARE_ROWS));
  const lines = $derived(pageRows + 2 * SPARE_ROWS);
  const visible = $derived(rows.slice(first, first + lines));
  // A line of the page is used again for a row that comes into view. After a jump, none need even move.
  const last = { first: 0, line: 0 };
  const firstLine = $derived.by(() => {
    if (Math.abs(first - last.first) < lines) last.line = (last.line + first - last.first + lines) % lines;
    last.first = first;
    return last.line;
  });
  const currentIndex = $derived(selection.current === null ? -1 : keys.indexOf(selection.current));
  const selectedCount = $derived(selection.keys.size && keys.filter((key) => selection.keys.has(key)).length);
  const margins = $derived((multiple ? CHECK_WIDTH : LINE_PADDING) + LINE_PADDING);
  // The width that it is told is rounded, and may be half a pixel too much.
  const widths = $derived(columnWidths(columns, rows, width - margins - 1));

  function reveal(index: number): void {
    const top = index * rowHeight;
    viewport.scrollTop = Math.max(Math.min(viewport.scrollTop, top), top + rowHeight + HEADER_HEIGHT - height);
  }

  $effect(() => {
    if (scrollKey !== undefined) viewport.scrollTop = 0;
  });

  // Rows that come or go above the view must not move what the user is reading.
  let earlierKeys: string[] = [];
  $effect(() => {
    const [before, top] = [earlierKeys, Math.ceil(untrack(() => scrollTop) / rowHeight)];
    earlierKeys = keys;
    const now = viewport.scrollTop > 0 ? keys.indexOf(before[top] ?? '') : -1;
    if (now >= 0 && keys[now + 1] === before[top + 1]) scrollTop = viewport.scrollTop += (now - top) * rowHeight;
  });

  // A pane that opens below must not hide the row that opened it.
  $effect(() => {
    if (height > 0) untrack(() => currentIndex >= 0 && selectedCount === 1 && reveal(currentIndex));
  });

  function sortBy(key: string): void {
    sort = { key, descending: sort.key === key && !sort.descending };
    viewport.scrollTop = 0;
  }

  function onRowClick(event: MouseEvent, row: Row): void {
    const key = keyOf(row);
    const onCheckbox = event.target instanceof Element && event.target.closest('.check');
    if (multiple && event.shiftKey) selection.extendTo(key, keys);
    else if (multiple && (event.ctrlKey || event.metaKey || onCheckbox)) selection.toggle(key);
    else {
      selection.only(key);
      onopen?.(row);
    }
    viewport.focus({ preventScroll: true });
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.target !== viewport) return;
    const page = Math.max(1, pageRows - 2);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: rows.length,
      Home: -rows.length,
    };
    const step = steps[event.key];
    const row = rows[currentIndex];
    if (step !== undefined) {
      const index = Math.max(0, Math.min(rows.length - 1, currentIndex + step));
      if (multiple) selection.stepTo(keys[index] ?? '', keys, event);
      else selection.only(keys[index] ?? '');
      reveal(index);
    } else if (event.key === 'a' && multiple && (event.ctrlKey || event.metaKey)) selection.set(keys);
    else if (event.key === 'Escape') selection.set([]);
    else if (row === undefined) return;
    else if (event.key === ' ' && multiple) selection.toggle(keyOf(row));
    else if (event.key === 'Enter') {
      selection.only(keyOf(row));
      onopen?.(row);
    } else if (onunfold && /^Arrow(Left|Right)$/.test(event.key)) onunfold(row, event.key === 'ArrowRight');
    else return;
    event.preventDefault();
  }
</script>

<div
  class="table tabular"
  role="grid"
  tabindex="0"
  aria-label={label}
  aria-multiselectable={multiple}
  aria-rowcount={rows.length + 1}
  aria-activedescendant={currentIndex >= first && currentIndex < first + visible.length
    ? `${id}-${currentIndex}`
    : undefined}
  style:--tracks={[multiple ? `${CHECK_WIDTH}px` : '', ...widths.map((pixels) => `${pixels}px`)].join(' ')}
  style:--width="{widths.reduce((sum, pixels) => sum + pixels, margins)}px"
  style:--row-height="{rowHeight}px"
  bind:this={viewport}
  bind:clientHeight={height}
  bind:clientWidth={width}
  onscroll={({ currentTarget }) => (scrollTop = currentTarget.scrollTop)}
  {onkeydown}
>
  <div class={['line', 'header', { multiple }]} role="row" aria-rowindex={1} style:height="{HEADER_HEIGHT}px">
    {#if multiple}
      <div class="check" role="columnheader">
        <input
          type="checkbox"
          aria-label="Select all"
          checked={selectedCount > 0 && selectedCount === rows.length}
          indeterminate={selectedCount > 0 && selectedCount < rows.length}
          onchange={() => selection.set(selectedCount === rows.length ? [] : keys)}
        />
      </div>
    {/if}
    {#each columns as { key, label: heading, align } (key)}
      {const isSorted = $derived(sort.key === key)}
      {const Arrow = $derived(sort.descending ? ArrowDown : ArrowUp)}
      <div
        class={['cell', align]}
        role="columnheader"
        aria-sort={isSorted ? (sort.descending ? 'descending' : 'ascending') : undefined}
      >
        <button
          type="button"
          class="row"
          onclick={() => sortBy(key)}
          {@attach offering(() => [{ label: `Sort by ${heading}`, detail: label, run: () => sortBy(key) }])}
        >
          <span class="clip">{heading}</span>
          {#if isSorted}<Arrow size={12} aria-hidden="true" />{/if}
        </button>
      </div>
    {/each}
  </div>
  <div
    class="body"
    role="rowgroup"
    style:height="{rows.length * rowHeight}px"
    style:padding-top="{first * rowHeight}px"
  >
    {#each visible as row, offset ((firstLine + offset) % lines)}
      {const key = $derived(keyOf(row))}
      {const selected = $derived(selection.keys.has(key))}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus -->
      <div
        id={first + offset === currentIndex ? `${id}-${currentIndex}` : undefined}
        class={['line', { multiple, current: key === selection.current }]}
        role="row"
        aria-rowindex={first + offset + 2}
        aria-selected={selected}
        onclick={(event) => onRowClick(event, row)}
      >
        {#if multiple}
          <div class="check" role="gridcell">
            {#key selection.keys}<input
                type="checkbox"
                tabindex="-1"
                aria-label="Select {key}"
                checked={selected}
              />{/key}
          </div>
        {/if}
        {#each columns as column (column.key)}
          <div class={['cell', column.align]} role="gridcell">{@render cell(row, column.key)}</div>
        {/each}
      </div>
    {/each}
  </div>
</div>

<style>
  .table {
    flex: 1;
    min-height: 0;
    overflow: auto;
    outline: none;
    /* With a background of its own, it scrolls without being painted again. */
    background: var(--surface);
    will-change: scroll-position;
    overflow-anchor: none;
    user-select: none;
  }
  .body,
  .header {
    min-width: var(--width);
  }
  .line {
    display: grid;
    grid-template-columns: var(--tracks);
    height: var(--row-height);
    padding-inline: 12px;
    contain: strict;
    border-bottom: 1px solid var(--border);
  }
  .line.multiple {
    padding-left: 0;
  }
  .body .line:hover {
    background: var(--surface-hover);
  }
  .body .line[aria-selected='true'] {
    background: var(--surface-selected);
  }
  .table:focus-visible .current,
  .table:focus-visible:not([aria-activedescendant]) .header {
    outline: 2px solid var(--accent-text);
    outline-offset: -2px;
  }
  .header {
    position: sticky;
    top: 0;
    z-index: 1;
    background: var(--surface-sunken);
    color: var(--text-soft);
    font-size: 12px;
    font-weight: 560;
  }
  .header button {
    gap: 3px;
    height: 100%;
  }
  .header button:hover,
  [aria-sort] {
    color: var(--text);
  }
  .cell,
  .check {
    display: flex;
    align-items: center;
    gap: 6px;
    min-width: 0;
    padding-inline: 8px;
    white-space: nowrap;
  }
  .check {
    padding: 0 0 0 var(--gutter);
  }
  .right {
    justify-content: flex-end;
  }
</style>
