# shellcheck shell=sh disable=SC2154,SC2034
# A packed job works through many runs. It starts a wrapper for each, in a process of its own.
#
# Lines above this text set jd_pack (runs per job; empty for no packing), jd_parallel, jd_logs_in (empty unless the
# scripts are for a login bash), and what each run may have: jd_seconds (empty for no limit), jd_cpus, jd_gpus and
# jd_megabytes.

jd_may_go_on() { [ -z "$jd_stopping" ] && [ ! -e "$jd_halt" ]; }

# jd_busy has a word PID:SLOT:INDEX:DEADLINE for each run that is under way.
jd_release() {
  jd_others=
  for jd_one in $jd_busy; do
    case $jd_one in
      "$1":*) jd_one=${jd_one#*:} && jd_free="$jd_free${jd_one%%:*} " ;;
      *) jd_others="$jd_others $jd_one" ;;
    esac
  done
  jd_busy=$jd_others
}

jd_check_runs() {
  jd_now=$(date +%s)
  for jd_each in $jd_busy; do
    jd_mark=${jd_each#*:*:} && jd_mark=$jd_sweep/runs/${jd_mark%:*}/cancelled
    if ! kill -0 "${jd_each%%:*}"; then
      jd_release "${jd_each%%:*}"
    elif [ -e "$jd_mark" ] && grep -q " $jd_revision\$" "$jd_mark"; then
      kill -s VTALRM "${jd_each%%:*}"
    elif [ -n "$jd_seconds" ] && [ "$jd_now" -gt "${jd_each##*:}" ]; then
      kill -s ALRM "${jd_each%%:*}"
    fi
  done 2>/dev/null
}

# A login can take longer than a run, so the job goes on in one login shell. Its variables and limits are inherited, and
# a file gives each run its options, functions and aliases. If a first try never gets that far, each run logs in itself.
# shellcheck disable=SC2016
jd_log_in() {
  jd_login=$(mktemp 2>/dev/null) || return
  /bin/bash -lc '{
    shopt -p; set +o; declare -f; alias -p
    for jd_name in $(compgen -v | grep -vxF "$(compgen -e)$(env -u BASH_ENV /bin/bash -c "echo; compgen -v")"); do
      case $jd_name in BASH* | PIPESTATUS | jd_name) ;; *) declare -p "$jd_name" ;; esac
    done
    declare -p BASH_ENV || echo unset BASH_ENV
    echo ": whole"
  } >|"$0"' "$jd_login" </dev/null >/dev/null 2>&1
  [ "$(tail -n 1 "$jd_login")" = ': whole' ] || { rm -f "$jd_login" && return; }
  JOBDECK_LOGIN=$jd_login exec /bin/bash -lc 'exec /bin/sh "$0"' "$jd_submission/job.sh" </dev/null
}

# The wrappers report their ends into a pipe, and a clock ticks into it. The job fails unless all of its runs complete.
jd_work_through() {
  [ -z "${JOBDECK_PREPARE-}" ] || { echo 'jobdeck: a packed job needs a machine that sees the work folder.' >&2 && exit 1; }
  jd_may_start || { jd_cancel_waiting; exit 0; }
  [ -z "$jd_logs_in" ] || [ -n "${JOBDECK_LOGIN-}" ] || jd_log_in
  jd_login=${JOBDECK_LOGIN-}
  unset JOBDECK_LOGIN
  trap 'rm -f "$jd_login"' EXIT
  jd_pipe=$(mktemp -d 2>/dev/null || mktemp -d /tmp/jobdeck.XXXXXX) && mkfifo "$jd_pipe/pipe" || exit
  exec 3<>"$jd_pipe/pipe"
  rm -r "$jd_pipe"
  jd_busy='' jd_free='' jd_stopping='' jd_slot=0 jd_now=$(date +%s)
  while [ $jd_slot -lt "$jd_parallel" ]; do jd_free="$jd_free$jd_slot " jd_slot=$((jd_slot + 1)); done
  (
    trap '' HUP INT QUIT USR1 USR2
    trap 'kill $!; exit' TERM
    while kill -0 $$; do
      sleep 1 &
      wait $!
      echo tick >&3
    done
  ) >/dev/null 2>&1 &
  jd_clock=$!
  trap 'jd_stopping=yes; for jd_told in $jd_busy; do kill "${jd_told%%:*}"; done 2>/dev/null' TERM
  trap : HUP INT QUIT USR1 USR2
  # shellcheck disable=SC2046
  set -- $(sed -n "$((jd_task * jd_pack + 1)),$(((jd_task + 1) * jd_pack))p" "$jd_submission/runs")
  jd_left=$#
  echo "This job works through $# runs. Their output is in $jd_sweep/runs"
  while [ -n "$jd_busy" ] || { [ $# -gt 0 ] && jd_may_go_on; }; do
    if [ $# -gt 0 ] && [ -n "$jd_free" ] && jd_may_go_on; then
      jd_slot=${jd_free%% *} jd_free=${jd_free#* }
      JOBDECK_PACKED="$1 $jd_slot $jd_login" sh "$jd_submission/job.sh" &
      jd_busy="$jd_busy $!:$jd_slot:$1:$((jd_now + ${jd_seconds:-0} + 1))"
      shift
    elif read -r jd_word jd_status <&3; then
      if [ "$jd_word" = tick ]; then jd_check_runs; else jd_release "$jd_word"; fi
      [ "$jd_status" != 0 ] || jd_left=$((jd_left - 1))
    fi
  done
  kill "$jd_clock" 2>/dev/null
  # A wrapper may have been found gone before its report was read.
  echo end >&3
  while read -r jd_word jd_status <&3 && [ "$jd_word" != end ]; do [ "$jd_status" != 0 ] || jd_left=$((jd_left - 1)); done
  [ -z "$jd_stopping" ] || exit 143
  exit $((jd_left > 0))
}

# jd_end_early timeout|-: the job asks every second, and after ten the run is killed.
jd_end_early() {
  jd_signalled=yes
  [ -n "${jd_child-}" ] || return 0
  if [ "$1" = timeout ]; then jd_cause=timeout jd_evicted=yes; else jd_stopped=stopped; fi
  [ -z "$jd_doomed" ] && jd_doomed=$(jd_list_script) && jd_how=TERM || jd_how=0
  # shellcheck disable=SC2046,SC2086
  if [ $((jd_asked += 1)) -gt 10 ]; then kill -s KILL $(jd_list_script); else kill -s $jd_how $jd_doomed; fi 2>/dev/null
}

# Nothing of a run may outlive the record of its end, or it would write beside the retry. A tee gets a second to finish.
# shellcheck disable=SC2086
jd_end_leftovers() {
  jd_tries=0
  while [ $((jd_tries += 1)) -le 110 ] && { kill -s 0 -- "-$jd_group" || jd_any_lives $jd_doomed; }; do
    case $jd_tries in
      10) kill -s TERM -- "-$jd_group" ;;
      100) kill -s KILL -- "-$jd_group" $jd_doomed ;;
    esac
    sleep 0.1 || sleep 1
  done 2>/dev/null
}

# Few files stay. A retry keeps its script, whose time tells its result files from those of the attempt before.
jd_leave_packed() {
  set -- $?
  if [ -n "$jd_unpacked" ]; then
    jd_spare='prologue.sh program'
    [ "$jd_starts" -gt 0 ] || jd_spare="$jd_spare script.sh"
    [ -s stderr.log ] || [ -L stderr.log ] || jd_spare="$jd_spare stderr.log"
    # shellcheck disable=SC2086
    rm -f $jd_spare .begun login.log
  fi
  echo "$$ $1" >&3
}

# Ends the wrapper if the run was cancelled, or had ended before the job was requeued.
jd_enter_packed() {
  # shellcheck disable=SC2086
  set -- $JOBDECK_PACKED
  jd_index=$1 jd_slot=$2 jd_login=${JOBDECK_PACKED#* * } jd_doomed='' jd_asked=0 jd_unpacked=''
  unset JOBDECK_PACKED
  trap jd_leave_packed EXIT
  trap 'jd_end_early timeout' ALRM
  trap 'jd_end_early -' VTALRM
  # The count is that of the whole job.
  jd_count_kills 2>/dev/null
  jd_earlier_kills=$jd_kills
  if ! cd "$jd_sweep/runs/$1" 2>/dev/null; then
    mkdir -p "$jd_sweep/runs/$1" || exit
    return
  fi
  ! jd_was_cancelled || exit 1
  jd_status=$(awk -F '\t' -v revision="$jd_revision" '$6 == revision && $1 == "start" { status = "" }
    $6 == revision && $1 == "end" && $5 != "stopped" && $5 != "preempted" { status = $5 == "-" ? $4 : 1 }
    END { print status }' status.tsv 2>/dev/null)
  [ -z "$jd_status" ] || exit "$jd_status"
}

# jd_unpack SCRIPT PROLOGUE: a file of scripts calls it for the run jd_index.
jd_unpack() {
  jd_privately eval 'true >script.sh' && printf %s "$1" >script.sh && { [ -z "$2" ] || printf %s "$2" >prologue.sh; } && jd_unpacked=yes
}

# Runs that go at once each get their own GPUs, and are told of their own CPUs alone.
jd_share_job() {
  export OMP_NUM_THREADS="${OMP_NUM_THREADS:-$jd_cpus}"
  jd_export_share
  [ "$jd_gpus" -gt 0 ] || return 0
  jd_own() { echo "${1:-$(seq -s , 0 $((jd_gpus * jd_parallel - 1)))}" | cut -d , -f "$((jd_slot * jd_gpus + 1))-$(((jd_slot + 1) * jd_gpus))"; }
  if [ -n "${ROCR_VISIBLE_DEVICES-}" ] && [ -e /dev/kfd ]; then
    # The others count among these.
    ROCR_VISIBLE_DEVICES=$(jd_own "$ROCR_VISIBLE_DEVICES") && unset CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
  else
    CUDA_VISIBLE_DEVICES=$(jd_own "${CUDA_VISIBLE_DEVICES-}") && export CUDA_VISIBLE_DEVICES
  fi
}
