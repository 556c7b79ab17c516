import type { Profile, ProfileSettings, TransportName } from '$contract/clusters';
import { numberIn } from '../ui/format';

export const BLANK_FORM = {
  name: '',
  host: '',
  identityFile: '',
  configFile: '',
  setup: '',
  jump: '',
  transport: '',
  scheduler: '',
  slurmCluster: '',
  root: '',
  pollSeconds: '60',
  slots: '',
};

/** A profile's fields as typed. */
export type ProfileForm = typeof BLANK_FORM;

export function formOf({ name, ssh, scheduler, slurmCluster, root, pollSeconds, slots }: Profile): ProfileForm {
  return {
    name,
    host: ssh?.host ?? '',
    identityFile: ssh?.identityFile ?? '',
    configFile: ssh?.configFile ?? '',
    setup: ssh?.setup ?? '',
    jump: ssh?.jump ?? '',
    transport: ssh?.transport ?? '',
    scheduler: scheduler ?? '',
    slurmCluster: slurmCluster ?? '',
    root: root ?? '',
    pollSeconds: String(pollSeconds),
    slots: String(slots ?? ''),
  };
}

/** `ada@login.hpc.example.org` suggests the name `login`; an address suggests itself. */
export function nameFromHost(host: string): string {
  const bare = host.trim().replace(/^.*@/, '').replace(/:\d+$/, '');
  return /^[\d.]+$/.test(bare) ? bare : (bare.split('.')[0] ?? '');
}

export const mayBeSlurm = ({ scheduler }: ProfileForm): boolean => scheduler === '' || scheduler === 'slurm';

export function settingsOf(form: ProfileForm, isLocal: boolean): ProfileSettings {
  const orNull = (text: string): string | null => text.trim() || null;
  return {
    name: form.name.trim() || nameFromHost(form.host) || 'cluster',
    ssh: isLocal
      ? null
      : {
          host: form.host,
          configFile: orNull(form.configFile),
          identityFile: orNull(form.identityFile),
          setup: orNull(form.setup),
          jump: orNull(form.jump),
          transport: orNull(form.transport) as TransportName | null,
        },
    scheduler: orNull(form.scheduler),
    ...(mayBeSlurm(form) && form.slurmCluster.trim() !== '' && { slurmCluster: form.slurmCluster }),
    root: orNull(form.root),
    pollSeconds: numberIn(orNull(form.pollSeconds) ?? BLANK_FORM.pollSeconds),
    slots: form.slots.trim() === '' ? null : numberIn(form.slots),
  };
}
