import type { LucideIcon } from '@lucide/svelte';
import KeyRound from '@lucide/svelte/icons/key-round';
import LoaderCircle from '@lucide/svelte/icons/loader-circle';
import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
import Unplug from '@lucide/svelte/icons/unplug';
import type { LinkStatus } from '$contract/clusters';
import type { Tone } from './states';

/** How a link that is not up is shown beside its cluster's name. */
export const LINK_LOOKS: Record<
  Exclude<LinkStatus['state'], 'online'>,
  { label: string; icon: LucideIcon; tone: Tone }
> = {
  offline: { label: 'Signed out', icon: Unplug, tone: 'quiet' },
  connecting: { label: 'Connecting', icon: LoaderCircle, tone: 'quiet' },
  'needs-sign-in': { label: 'Needs a sign-in', icon: KeyRound, tone: 'waiting' },
  failed: { label: 'Cannot connect', icon: TriangleAlert, tone: 'bad' },
};
