# shellcheck shell=sh disable=SC2154,SC2034
# What the wrapper's preemption.sh needs from OAR, whose commands a node may lack.

jd_notice=USR2
# OAR's clock starts some seconds before the wrapper's.
jd_margin=5

# One signal stands for a preemption, the walltime and a request by the user, so only its time tells them apart.
jd_outlook() {
  jd_now=$(date +%s) jd_walltime=${OAR_JOB_WALLTIME_SECONDS:-31536000}
  jd_lead=$((jd_walltime / 2 < ${jd_warn_seconds:-0} ? jd_walltime / 2 : ${jd_warn_seconds:-0}))
  jd_ends=$((jd_began + jd_walltime))
  if [ -z "$jd_noticed" ]; then
    echo running - $jd_ends
  elif [ $((jd_ends - jd_now)) -le $((jd_lead + jd_margin)) ]; then
    echo running timeout $jd_ends
  elif [ -n "$jd_preemptible" ]; then
    echo running preempted $((jd_now + jd_lead + jd_margin))
  else
    echo running checkpoint $jd_ends
  fi
}

# An idempotent job is resubmitted if it exits with 99 after its first minute, or is killed for another job. So a younger
# one waits for whichever comes first.
jd_requeue() {
  # shellcheck disable=SC2046,SC2086
  [ -z "$jd_overdue" ] || kill -s KILL $jd_told $(jd_list_script) 2>/dev/null
  while [ $(($(date +%s) - jd_began)) -le 61 ]; do sleep 1; done
  exit 99
}
