import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { AccountUsage, Allowance } from '../../contract/nodes';
import { orNote } from '../notes';
import { ACCOUNT_LIMITS, limitsIn, readQos, sacctmgr, USER_LIMITS } from './accounting-limits';
import { runSlurm } from './command';
import { rowsOf, settingOf } from './records';
import { textOf } from './values';

const USER_FIELDS = ['DefaultAccount', 'Cluster', 'Account', 'Partition', 'QOS', 'DefaultQOS'];
const fractionOf = (text = ''): number | null => (/^\d+\.\d+$/.test(text) ? Number(text) : null);

async function readShares(shell: Shell): Promise<string[][]> {
  const script =
    'sshare --noheader --parsable2 --Users -m --format=Account,Partition,NormShares,EffectvUsage,FairShare';
  return rowsOf((await runSlurm(shell, { label: 'Reading the fair share', script })) ?? '');
}

/** The user's accounts, with their QOS and fair share. Each part may be hidden, or not exist. */
export async function readAllowance(shell: Shell, user: string): Promise<Allowance> {
  const config = (await runSlurm(shell, { label: 'Reading the settings', script: 'scontrol show config' })) ?? '';
  const setting = (name: string): string => settingOf(config, name) ?? '';
  if (!setting('AccountingStorageType').includes('slurmdbd')) {
    const note = 'This cluster has no accounting database, and so no accounts, QOS or fair share.';
    return { accounts: [], qos: [], notes: [note] };
  }

  const notes: string[] = [];
  const hasFairShare = !setting('PriorityType').includes('basic') && setting('PriorityWeightFairShare') !== '0';
  // One database may serve several clusters.
  const cluster = setting('ClusterName').toLowerCase();
  const userFields = [...USER_FIELDS, ...Object.keys(USER_LIMITS)];
  const [everywhere, qos, shares] = await Promise.all([
    orNote(
      sacctmgr(shell, 'Reading the accounts', `user ${quote(user)} withassoc cluster=${quote(cluster)}`, userFields),
      'Your accounts are unknown.',
      notes,
    ),
    orNote(readQos(shell), 'The limits of each QOS are unknown.', notes),
    hasFairShare ? orNote(readShares(shell), 'Your fair share is unknown.', notes) : null,
  ]);
  const own = (everywhere ?? []).filter((row) => row[1] === cluster);
  const where = `assoc cluster=${quote(cluster)} account=${quote(own.map((row) => row[2]).join())}`;
  const wholeAccounts =
    own.length > 0
      ? await orNote(
          sacctmgr(shell, 'Reading the accounts', where, ['Account', 'User', ...Object.keys(ACCOUNT_LIMITS)]),
          'The limits of whole accounts are unknown.',
          notes,
        )
      : null;

  // Where sacctmgr is closed to users, sshare still names their accounts.
  const rows = own.length > 0 ? own : (shares ?? []).map(([name = '', part = '']) => ['', '', name.trim(), part]);
  const accounts = rows.map((row): AccountUsage => {
    const [defaultAccount, , name = '', partition = '', names = '', defaultQos = '', ...values] = row;
    const [, , share, usage, fairShare] = shares?.find(([a, part]) => a?.trim() === name && part === partition) ?? [];
    const whole = wholeAccounts?.find(([account, member]) => account === name && member === '') ?? [];
    return {
      name,
      isDefault: name === defaultAccount,
      partition: textOf(partition),
      qos: names.split(',').filter(Boolean),
      defaultQos: textOf(defaultQos),
      limits: [...limitsIn(USER_LIMITS, values), ...limitsIn(ACCOUNT_LIMITS, whole.slice(2))],
      fairShare: fractionOf(fairShare),
      share: fractionOf(share),
      usage: fractionOf(usage),
      karma: null,
      usedSeconds: null,
    };
  });

  if (everywhere && own.length === 0) notes.push('The database lists no account for you here.');
  if (!hasFairShare) notes.push('Fair share plays no part in the order of jobs here.');
  else if (shares?.length === 0 && own.length > 0) notes.push('Your fair share is unknown: the site hides it.');
  if (!/\b(limits|safe|all)\b/.test(setting('AccountingStorageEnforce')))
    notes.push('This site does not enforce the limits of accounts and QOS.');
  const usable = new Set(accounts.flatMap((account) => account.qos));
  return {
    accounts: accounts.sort((a, b) => Number(b.isDefault) - Number(a.isDefault)),
    qos: (qos ?? []).filter(({ name }) => usable.size === 0 || usable.has(name)),
    notes: notes.sort(),
  };
}
