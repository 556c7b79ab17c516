# shellcheck shell=sh disable=SC2154
# Makes this shell, on a job's node, like the job's own script: the same variables, and the same folder.
#
# Lines above this text set marks, strangers, own_variables and is_unconfined, as JobEntry describes them. For an
# interactive job they set ready, which is its run's folder on the login node.

# Prints the pids of the job's script and what that has started, but for the sampler and other terminals.
list_members() {
  set -- /proc/[0-9]*/environ
  for mark in $marks; do
    # shellcheck disable=SC2046
    set -- $(grep -lszxE -e "$mark" /dev/null "$@")
  done
  [ $# -eq 0 ] || grep -LszE "^((node_mark|${strangers:-node_mark})=|JOBDECK_TERMINAL=${marks%% *}\$)" "$@" | cut -d/ -f3
}

# The one with the most variables is furthest into the script. Those in a container count only if there is no other.
choose_member() {
  for pid in $(list_members); do
    # shellcheck disable=SC3013
    if [ "/proc/$pid/ns/mnt" -ef /proc/self/ns/mnt ]; then is_here=1; else is_here=0; fi
    echo "$is_here $(grep -zvc ^JOBDECK_OPEN_LOGS= "/proc/$pid/environ") $pid"
  done | sort -k 1,1n -k 2,2n -k 3,3n | sed -n '$s/.* //p'
} 2>/dev/null

# Its input is "export" lines. What belongs to this terminal stays.
take_variables() {
  lines=$(cat)
  [ -z "$lines" ] || printf '%s\n' "unset $(env | sed -nE "s/^(${own_variables:-JOBDECK_}[A-Z0-9_]*)=.*/\\1/p" | tr '\n' ' ')" \
    "term=\${TERM-}" "$lines" "TERM=\$term"
}

# A process may end while it is looked at.
for try in 1 2 3; do
  member=$(choose_member)
  variables=$(LC_ALL=C sed -znE "/^[A-Za-z_][A-Za-z0-9_]*=/ { s/'/'\\\\''/g; s/=/='/; s/^/export /; s/\$/'\\n/; p }" \
    "/proc/${member:-none}/environ" 2>/dev/null | tr -d '\0' | take_variables)
  if [ -n "$variables" ] || [ ! -d /proc/self ]; then break; fi
  sleep "0.$try"
done
if [ -n "$is_unconfined" ] && [ -d /proc/self ] && [ -z "$variables" ]; then echo 'the job no longer runs' >&2 && exit 1; fi
command eval "$variables" 2>/dev/null
cd "/proc/$member/cwd" 2>/dev/null && cd -P . || cd "$HOME" || exit

if [ -n "$ready" ]; then
  ready=${JOBDECK_RUN_DIR:-$ready}/.environment
  until [ -s "$ready" ]; do
    [ -z "$is_unconfined" ] || [ ! -d /proc/self ] || [ -n "$(list_members)" ] || { echo 'the job has ended' >&2 && exit 1; }
    sleep 0.5
  done
  command eval "$(take_variables <"$ready")" 2>/dev/null
  cd "$JOBDECK_FOLDER" || exit
fi
# What is done here is no part of the run's samples, and must not write to its logs.
unset JOBDECK_MARK JOBDECK_OPEN_LOGS JOBDECK_FUNCTIONS BASH_ENV OLDPWD SHLVL
# It names the job, since one that is submitted from here inherits it.
export JOBDECK_TERMINAL="${marks%% *}"

# A scheduler ends what is in a job with it.
if [ -n "$is_unconfined" ] && [ -n "$variables" ]; then
  (
    while kill -0 $$ && [ -n "$(list_members)" ]; do sleep 3; done
    kill -s HUP $$
  ) </dev/null >/dev/null 2>&1 &
fi
