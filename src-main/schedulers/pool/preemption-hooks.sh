# shellcheck shell=sh disable=SC2154
# What the wrapper's preemption.sh needs from the built-in queue, which has time limits and preempts nothing.

jd_queue=${JOBDECK_POOL_PROGRAM%/*}

jd_outlook() {
  jd_limit=$(sed -n 's/^limit=//p' "$jd_queue/arrays/${jd_job%_*}/spec")
  jd_phase=running
  [ ! -e "$jd_queue/stop/$JOBDECK_POOL_KEY" ] || jd_phase=stopping
  echo $jd_phase - ${jd_limit:+$((jd_began + jd_limit))}
}

# The first reason to stop a task stands, so a cancel is not undone.
jd_requeue() { (set -C && echo requeue >"$jd_queue/stop/$JOBDECK_POOL_KEY"); }
