// The releases of Slurm, OpenSSH and OAR that the tests run on, beside the machine's own.

/** Each comes from a Debian suite. The versions in testing move, so its tier runs only when it is named. */
export const SLURM_RELEASES = [
  { release: '24.11', suite: 'trixie', onRequest: false },
  { release: '26.05', suite: 'forky', onRequest: true },
].map((each) => ({ ...each, tier: `cluster-${each.release}`, root: `/var/tmp/jobdeck-lab-roots/${each.suite}` }));

/** The programs of the first of those, made to run outside its root folder. */
export const OPENSSH_10 = '/var/tmp/jobdeck-lab-roots/trixie/openssh';

export const OAR_2_6 = { suite: 'trixie', root: '/var/tmp/jobdeck-lab-roots/trixie-oar' };
