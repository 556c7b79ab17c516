# shellcheck shell=sh disable=SC2154,SC2034
# What the wrapper's preemption.sh needs from Slurm.

jd_relay=srun

jd_squeue() (
  # shellcheck disable=SC2046
  unset $(env | sed -nE 's/^(SQUEUE_[A-Z0-9_]*)=.*/\1/p')
  SLURM_TIME_FORMAT=%s squeue --noheader "--jobs=$jd_job" "$@"
)

# In its grace a job still runs, and has its end moved up.
jd_outlook() {
  jd_squeue --states=all --Format='State:|,PreemptTime:|,EndTime:|,RestartCnt:|,TimeLimit:|' |
    awk -F '|' -v restarts="$jd_restarts" 'NF > 5 {
      warned = $2 ~ /^[0-9]+$/
      print ($4 > restarts ? "requeued" : $1 == "RUNNING" ? "running" : "stopping"), (warned ? "preempted" : "-"),
        ($3 ~ /^[0-9]+$/ && (warned || $5 != "UNLIMITED") ? $3 : "")
    }'
}

# By its place in the array: the plain id of the last task would requeue them all.
jd_requeue() { scontrol requeue "$jd_job"; }

jd_side_step() (
  job=$SLURM_JOB_ID node=$SLURMD_NODENAME
  may_overlap || exit
  forget_job
  # shellcheck disable=SC2086
  exec srun "--jobid=$job" $step_options --job-name=jobdeck-watch --nodes=1 --ntasks=1 "--nodelist=$node" --gres=none "$@"
)

# Only steps get TERM when the grace starts, so one is kept to hear it. Without one, the controller has to be asked.
jd_announce() {
  # shellcheck disable=SC2016
  jd_side_step /bin/sh -c 'trap "" HUP INT USR1 USR2; trap "echo; again=yes" TERM; echo
    while again=; read -r _ || [ -n "$again" ]; do :; done' && return
  while sleep 15 >/dev/null; do echo; done &
  cat >/dev/null
  kill $!
}

jd_was_evicted() { grep -qs 'DUE TO PREEMPTION' "$jd_scheduler_log"; }

# Whether the script has run steps. The next step's number tells how many there were in all.
jd_was_disturbed() {
  jd_own_steps=$(jd_squeue --steps --format=%j | grep -c '^jobdeck-')
  jd_all_steps=$(jd_side_step --immediate=3 printenv SLURM_STEP_ID </dev/null 2>/dev/null) || return 0
  [ "$jd_all_steps" -gt "$jd_own_steps" ]
}

# srun passes on only USR1 and USR2. In a preemption its tasks have had TERM already.
jd_pass_on() {
  case $jd_signal:$jd_cause in
    USR*) kill -s "$jd_signal" "$1" ;;
    TERM:preempted) ;;
    *) scancel "--signal=$jd_signal" "$jd_job" ;;
  esac
}
