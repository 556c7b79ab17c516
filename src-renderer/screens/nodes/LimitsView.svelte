<script lang="ts">
  import { describeLimit, type AccountUsage, type Allowance } from '$contract/nodes';
  import Lines from './Lines.svelte';
  import Page from '../../ui/Page.svelte';
  import PlainTable from '../../ui/PlainTable.svelte';

  /** `word` is what the scheduler calls an account. */
  const { accounts, qos, notes, word }: Allowance & { word: string } = $props();

  const percent = (part: number): string => `${Number((100 * part).toPrecision(3))} %`;
  const hours = (seconds: number): string => (seconds / 3600).toLocaleString('en', { maximumFractionDigits: 1 });
  const COLUMNS: Record<string, (account: AccountUsage) => string[]> = {
    'Fair share': ({ fairShare }) => (fairShare === null ? [] : [fairShare.toFixed(2)]),
    'Your share and use': ({ share, usage }) =>
      share === null || usage === null ? [] : [`${percent(share)} of the shares`, `${percent(usage)} of recent use`],
    Karma: ({ karma }) => (karma === null ? [] : [karma.toFixed(3)]),
    'Used in 30 days': ({ usedSeconds }) => (usedSeconds === null ? [] : [`${hours(usedSeconds)} core hours`]),
    QOS: ({ qos: names, defaultQos }) =>
      names.length > 0 ? [names.map((name) => (name === defaultQos ? `${name} (default)` : name)).join(', ')] : [],
    Limits: ({ limits }) => limits.map(describeLimit),
  };
  const MEANINGS: Record<string, string> = {
    'Fair share':
      'Fair share runs from 0 to 1. The higher it is, the sooner your jobs start. It recovers while you use less.',
    'Your share and use': 'Share and use are as the scheduler weighs them: as a rule, among the users of that account.',
    Karma:
      'Karma is that of your latest job. It grows with what you use, and the lower it is, the sooner your jobs start.',
  };
  const columns = $derived(
    Object.entries(COLUMNS).filter(([, lines]) => accounts.some((one) => lines(one).length > 0)),
  );
  const headings = $derived(columns.map(([heading]) => heading));
</script>

<Page label="Your limits" notes={[...notes, ...headings.flatMap((heading) => MEANINGS[heading] ?? [])]}>
  {#if accounts.length > 0}
    <PlainTable label="{word}s" headings={[word, ...headings]} rows={accounts}>
      {#snippet cells(account)}
        <td>
          <strong>{account.name}</strong>
          <span class="soft">
            {account.isDefault ? 'default' : ''}
            {account.partition && `in ${account.partition}`}
          </span>
        </td>
        {#each columns as [heading, lines] (heading)}
          <td>
            {#if heading === 'Fair share' && account.fairShare !== null}
              <span class="row">
                <span class="scale"><span style:width="{100 * account.fairShare}%"></span></span>
                {lines(account)}
              </span>
            {:else}
              <Lines lines={lines(account)} otherwise="–" />
            {/if}
          </td>
        {/each}
      {/snippet}
    </PlainTable>
  {/if}
  {#if qos.length > 0}
    <div class={{ apart: accounts.length > 0 }}>
      <PlainTable label="QOS" headings={['QOS', 'Priority', 'Limits']} rows={qos}>
        {#snippet cells({ name, priority, limits })}
          <td><strong>{name}</strong></td>
          <td>{priority}</td>
          <td><Lines lines={limits.map(describeLimit)} otherwise="None" /></td>
        {/snippet}
      </PlainTable>
    </div>
  {/if}
</Page>

<style>
  .apart {
    margin-top: 28px;
    border-top: 1px solid var(--border);
  }
  .scale {
    display: flex;
    width: 90px;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--border);
  }
  .scale span {
    background: var(--fill-good);
  }
</style>
