import type { DatasetJob } from '$contract/telemetry';
import type { DatasetFilter, DatasetPage } from '$contract/api/telemetry';
import type { State } from '$contract/jobs';
import { Selection } from '../../ui/selection.svelte';
import type { Sort } from '../../ui/table';
import { JOB_COLUMNS } from './job-columns';

/** Which dataset a call is about. */
export interface DatasetSource {
  cluster: string;
  folder: string;
}

/** A requeued job can have several rows in the log, so its id alone is not always a key. */
export interface JobRow extends DatasetJob {
  key: string;
}

export const PAGE_ROWS = 1000;

/** What the user has chosen in a dataset. It outlasts a look at another screen. */
export class DatasetBrowser {
  tab = $state<'jobs' | 'nodes'>('jobs');
  search = $state('');
  gpu = $state(false);
  withFiles = $state(false);
  state = $state<State | ''>('');
  label = $state('');
  sort = $state.raw<Sort>({ key: 'submittedAt', descending: false });
  readonly selection = new Selection();
  /** The rows of the selection, which may lie on other pages or outside the filter. */
  chosen = $state.raw<JobRow[]>([]);
  nodeSearch = $state('');
  nodeSort = $state.raw<Sort>({ key: 'name', descending: false });
  readonly nodeSelection = new Selection();

  readonly filter: DatasetFilter = $derived({
    gpu: this.gpu,
    withFiles: this.withFiles,
    state: this.state || undefined,
    label: this.label || undefined,
    search: this.search,
  });
  /** Another filter or order starts at the top again. */
  offset: number = $derived((void [this.filter, this.sort], 0));
  readonly page: DatasetPage = $derived({
    filter: this.filter,
    sort: {
      key: JOB_COLUMNS.find(({ key }) => key === this.sort.key)?.key ?? 'submittedAt',
      descending: this.sort.descending,
    },
    offset: this.offset,
    limit: PAGE_ROWS,
  });

  clearFilter(): void {
    this.search = this.state = this.label = '';
    this.gpu = this.withFiles = false;
  }

  showJobsOn(node: string): void {
    this.clearFilter();
    this.search = node;
    this.tab = 'jobs';
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- read only when the dataset opens
const browsers = new Map<string, DatasetBrowser>();

export function browserOf({ cluster, folder }: DatasetSource): DatasetBrowser {
  const key = `${cluster} ${folder}`;
  const known = browsers.get(key);
  if (known) return known;
  // In a root of its own, since derived values stop with the component that made them.
  $effect.root(() => void browsers.set(key, new DatasetBrowser()));
  return browserOf({ cluster, folder });
}
