import { writeFileSync } from 'node:fs';
import { onOar } from './oar';

/** As the real one, it starts the command apart from its caller, with only the job's variables, and waits for it. */
const OARSH = `#!/bin/sh
[ ! -e "\${0%/*}/refuse" ] || { echo 'oarsh: Cannot find cpuset file' >&2; exit 3; }
[ "$1" != -T ] || shift
host=$1 nodes=/var/lib/oar/$OAR_JOB_ID
shift
grep -qx "$host" "$nodes" || exit 5
exec 3<&0
(setsid env -i "PATH=$PATH" "HOME=$HOME" "OAR_JOB_ID=$OAR_JOB_ID" "OAR_NODEFILE=$nodes" "JOBDECK_NODE=$host" \\
  "OAR_RESOURCE_PROPERTIES_FILE=\${nodes}_resources" sh -c 'sh -c "$1"; :' sh "$*" <&3 &) | cat
`;

/**
 * The lab has no cpusets, which the oarsh of OAR 2.5 needs. This puts a stand-in on the PATH of logins and jobs, until
 * `remove`. It fails while its folder has a file `refuse`.
 */
export function placeOarsh() {
  const folder = onOar('mktemp -d /tmp/jobdeck-oarsh-XXXXXX');
  writeFileSync(`${folder}/oarsh`, OARSH, { mode: 0o755 });
  writeFileSync(
    `${folder}/rc`,
    `PATH=${folder}:$PATH\n[ -z "$OAR_NODEFILE" ] || export JOBDECK_NODE=\${JOBDECK_NODE:-$(sed 1q "$OAR_NODEFILE")}\n`,
  );
  onOar(`sed -i '1i . ${folder}/rc' .bashrc`);
  return { folder, remove: () => void onOar(`sed -i '\\|${folder}|d' .bashrc; rm -rf ${folder}`) };
}
