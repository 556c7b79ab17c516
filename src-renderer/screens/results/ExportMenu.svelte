<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import { groupResults, resultCsv, resultRecords, type ResultTable } from '$contract/sweeps';
  import { toasts } from '../../state/toasts.svelte';
  import Menu from '../../ui/Menu.svelte';
  import { saveCanvas, saveFigure } from '../../ui/save-figure';
  import { saveCsv, saveFile } from '../../ui/save-file';

  interface Props {
    name: string;
    table: ResultTable | undefined;
    /** The chart that is shown, if any. */
    canvas: HTMLCanvasElement | null | undefined;
    svg: SVGSVGElement | null | undefined;
  }
  const { name, table, canvas, svg }: Props = $props();

  function means(whole: ResultTable): string {
    const names = whole.columns.flatMap((column) =>
      column.role === 'parameter' && !whole.averaged.includes(column.name) ? column.name : [],
    );
    return resultCsv(groupResults(whole, names));
  }

  const items = $derived([
    { label: 'CSV', run: () => table && saveCsv(name, resultCsv(table)) },
    { label: 'CSV of means and deviations', run: () => table && saveCsv(`${name}-means`, means(table)) },
    {
      label: 'JSON',
      run: () => table && saveFile(`${name}.json`, JSON.stringify(resultRecords(table), null, 2), 'application/json'),
    },
    {
      label: 'PNG of the chart',
      group: '',
      disabled: !canvas,
      run: () => canvas?.toBlob((png) => png && saveFile(`${name}.png`, png, png.type)),
    },
    ...(['svg', 'pdf'] as const).map((format) => ({
      label: `${format.toUpperCase()} of the chart`,
      group: '',
      disabled: !canvas && !svg,
      run: () =>
        (svg ? saveFigure(name, svg, format) : canvas && saveCanvas(name, format, canvas))?.catch(toasts.report),
    })),
  ]);
</script>

<Menu label="Export" icon={Download} {items} />
