# shellcheck shell=sh disable=SC2154,SC2034
# What the wrapper's preemption.sh needs from Slurm.

jd_relay=srun

jd_squeue() { jd_slurm env SLURM_TIME_FORMAT=%s squeue --noheader --array "--jobs=$jd_job" "$@"; }

# In its grace a job still runs, and has its end moved up.
jd_outlook() {
  jd_said=$(jd_exec_slurm env SLURM_TIME_FORMAT=%s squeue --noheader --array "--jobs=$jd_job" --states=all \
    --Format='State:|,PreemptTime:|,EndTime:|,RestartCnt:|,TimeLimit:|')
  while IFS='|' read -r jd_state jd_warned jd_until jd_count jd_limit _; do
    [ -n "$jd_limit" ] || continue
    case $jd_state in RUNNING | SIGNALING) jd_state=running ;; *) jd_state=stopping ;; esac
    [ "$jd_count" -le "$jd_restarts" ] || jd_state=requeued
    case $jd_warned in '' | *[!0-9]*) jd_warned=- ;; *) jd_warned=preempted ;; esac
    case $jd_until in *[!0-9]*) jd_until= ;; esac
    [ "$jd_warned$jd_limit" != -UNLIMITED ] || jd_until=
    echo "$jd_state $jd_warned $jd_until"
  done <<END
$jd_said
END
}

# By its index in the array: the plain id of the last task would requeue them all.
jd_requeue() { jd_slurm scontrol requeue "$jd_job"; }

# The mark of a warning outlasts a requeue, so any later attempt may carry it. Nothing can undo this once the job has ended.
jd_forbid_requeue() {
  [ -n "$jd_requeues_warned" ] || return 0
  [ "$jd_threat:$jd_restarts" = -:0 ] || jd_slurm scontrol update "JobId=$jd_job" Requeue=0
}

jd_requeued_at() { jd_squeue --states=all --Format=SubmitTime: | tr -cd 0-9; }

# The kernel counts the kills in a cgroup, in one file for version 2 and in another for version 1.
jd_count_kills() {
  jd_kills=
  while IFS=: read -r _ jd_kind jd_group; do
    case $jd_kind:$jd_group/ in
      :*/step_batch/*) jd_file=/sys/fs/cgroup$jd_group/memory.events ;;
      memory:*/step_batch/*) jd_file=/sys/fs/cgroup/memory$jd_group/memory.oom_control ;;
      *) continue ;;
    esac
    while read -r jd_word jd_count; do [ "$jd_word" != oom_kill ] || jd_kills=$jd_kills$jd_count; done <"$jd_file"
  done <"${JOBDECK_PROC:-/proc}/self/cgroup"
}

jd_side_step() (
  job=$SLURM_JOB_ID node=$SLURMD_NODENAME
  unset SLURM_CLUSTERS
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
    *) jd_slurm scancel "--signal=$jd_signal" "$jd_job" ;;
  esac
}
