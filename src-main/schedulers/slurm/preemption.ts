import type { Shell } from '../../platform/connection/shell';
import { compareNaturally } from '../../contract/jobs';
import { makePolicy, SAFE, UNKNOWN_RISK } from '../../contract/preemption';
import type { PreemptionClass, PreemptionPolicy, PreemptMode, Risk } from '../../contract/preemption';
import { orNote } from '../notes';
import { sacctmgr } from './accounting-limits';
import { runSlurm } from './command';
import { settingOf, settingsIn, type Settings } from './records';
import { expandHostList, numberOf, secondsOf } from './values';

export const PREEMPTION_SETTINGS = 'Preempt[A-Za-z]*|JobRequeue|PrivateData|AccountingStorageType';
const QOS_FIELDS = ['Name', 'Preempt', 'PreemptMode', 'GraceTime', 'PreemptExemptTime', 'Flags'];

export interface PolicyOutput {
  config: string;
  partitions: string;
  /** Null if they are not known. */
  qos: string[][] | null;
}

/** `GANG` and `WITHIN` come beside a mode. */
const modeIn = (text: string): PreemptMode | undefined =>
  (['requeue', 'cancel', 'suspend', 'off'] as const).find((mode) => text.toLowerCase().split(',').includes(mode));

/** -1 switches it off, and is printed as a word or as 136 years. */
function exemptIn(text = ''): number | null {
  const seconds = secondsOf(text);
  return seconds !== null && seconds < 2 ** 31 ? seconds : null;
}

function riskFrom(mode: PreemptMode, graceSeconds: number, exemptSeconds: number, names: string[]): Risk {
  if (mode === 'off' || names.length === 0) return SAFE;
  const times = mode === 'suspend' ? SAFE : { graceSeconds, exemptSeconds };
  return { ...times, preemptible: true, mode, preemptedBy: names.sort(compareNaturally) };
}

function partitionClasses(all: Settings[], policy: PreemptionPolicy, usual: Risk): PreemptionClass[] {
  const tierOf = (setting: Settings | undefined): number => numberOf(setting?.('PriorityTier') ?? '') ?? 1;
  return policy.partitions.map(({ name, nodes, exemptSeconds }, index) => {
    const [setting, own] = [all[index], new Set(nodes)];
    const above = policy.partitions.filter(
      (other, at) => tierOf(all[at]) > tierOf(setting) && other.nodes.some((node) => own.has(node)),
    );
    const risk = riskFrom(
      modeIn(setting?.('PreemptMode') ?? '') ?? usual.mode ?? 'off',
      numberOf(setting?.('GraceTime') ?? '') ?? 0,
      exemptSeconds ?? usual.exemptSeconds ?? 0,
      above.map((other) => other.name),
    );
    return { kind: 'partition', name, ...risk };
  });
}

function qosClasses(rows: string[][], usual: Risk, usualMode: string): PreemptionClass[] {
  return rows.map(([name = '', , mode = '', grace = '', exempt]) => {
    const above = rows.flatMap(([other = '', victims = '']) => (victims.split(',').includes(name) ? other : []));
    const risk = riskFrom(
      modeIn(mode) ?? usual.mode ?? 'off',
      secondsOf(grace) ?? 0,
      exemptIn(exempt) ?? usual.exemptSeconds ?? 0,
      [...new Set([...above, ...(/within/i.test(mode + usualMode) ? [name] : [])])],
    );
    return { kind: 'qos', name, ...risk };
  });
}

function notesOn(config: string, qos: PolicyOutput['qos']): string[] {
  const hidden = settingOf(config, 'PrivateData') ?? '';
  const modes = [settingOf(config, 'PreemptMode'), ...(qos ?? []).map(([, , mode]) => mode)].join();
  const least = /min_exempt_priority=(\d+)/.exec(config)?.[1];
  return [
    ...(hidden.includes('jobs') ? ["The site hides other users' jobs, so the candidates among them are unknown."] : []),
    ...(hidden.includes('partitions')
      ? ['The site hides some partitions. What their jobs may preempt is unknown.']
      : []),
    ...(/within/i.test(modes) ? ['Within one QOS, a job preempts only those of a lower priority.'] : []),
    ...(/priority/i.test(modes) ? ['A job preempts only those of a lower priority.'] : []),
    ...(least ? [`A job with a priority above ${least} is never preempted.`] : []),
  ];
}

export function parsePolicy({ config, partitions: lines, qos }: PolicyOutput): PreemptionPolicy {
  const [type, usualMode = ''] = [settingOf(config, 'PreemptType'), settingOf(config, 'PreemptMode')];
  const all = lines.split('\n').flatMap((line) => (line.startsWith('PartitionName=') ? [settingsIn(line)] : []));
  const allAs = (risk: Risk): PreemptionClass[] =>
    all.map((setting) => ({ kind: 'partition', name: setting('PartitionName'), ...risk }));
  if (type === undefined) return makePolicy({ enabled: null, classes: allAs(UNKNOWN_RISK) });
  if (!/^preempt\/(?!none)/.test(type) || usualMode === 'OFF') return makePolicy({ classes: allAs(SAFE) });

  const exemptions = (qos ?? []).flatMap(([name = '', , , , exempt, flags = '']) => {
    const seconds = exemptIn(exempt);
    return seconds === null ? [] : { qos: name, seconds, overridesPartition: flags.includes('OverPartQOS') };
  });
  const policy = makePolicy({
    enabled: true,
    requeuesByDefault: !/^(0|no)$/i.test(settingOf(config, 'JobRequeue') ?? ''),
    partitions: all.map((setting) => ({
      name: setting('PartitionName'),
      nodes: expandHostList(setting('Nodes')),
      exemptSeconds: exemptions.find(({ qos: name }) => name === setting('QoS'))?.seconds ?? null,
    })),
    exemptions,
    notes: notesOn(config, qos),
  });
  const usual = {
    ...SAFE,
    mode: modeIn(usualMode) ?? 'off',
    exemptSeconds: exemptIn(settingOf(config, 'PreemptExemptTime')),
  };
  if (type === 'preempt/partition_prio')
    return { ...policy, kind: 'partition', classes: partitionClasses(all, policy, usual) };
  if (type === 'preempt/qos') return { ...policy, kind: 'qos', classes: qosClasses(qos ?? [], usual, usualMode) };
  return { ...policy, classes: allAs(UNKNOWN_RISK), notes: [`The rules of ${type} are unknown to Jobdeck.`] };
}

/** Asks only for what the settings read so far make matter. */
export async function readPolicy(shell: Shell): Promise<PreemptionPolicy> {
  const label = 'Reading the rules of preemption';
  const script = `config=$(scontrol show config) || exit
printf '%s\\n' "$config" | grep -E '^(${PREEMPTION_SETTINGS}) '
scontrol --all --oneliner show partition`;
  const output = (await runSlurm(shell, { label, script })) ?? '';
  const withoutQos = parsePolicy({ config: output, partitions: output, qos: null });
  if (!withoutQos.enabled || !settingOf(output, 'AccountingStorageType')?.includes('slurmdbd')) return withoutQos;
  const notes: string[] = [];
  const qos = await orNote(
    sacctmgr(shell, label, 'qos', QOS_FIELDS),
    'What the QOS say of preemption is unknown.',
    notes,
  );
  const policy = parsePolicy({ config: output, partitions: output, qos });
  return { ...policy, notes: [...notes, ...policy.notes] };
}
