# shellcheck shell=sh disable=SC2154,SC2034
# Runs one run of a sweep, and records its start and its end in the run's folder.
#
# Lines above this text set jd_sweep, jd_submission, jd_revision (- for the first submission), jd_interval (empty
# for no sampling) and jd_halt (empty unless a failure stops the rest). What the scheduler gives is in hooks.sh.
# Its other functions are those of checkout.sh, logs.sh, preemption.sh and pack.sh. Every name starts with jd_, so that no
# variable of the user's is overwritten.

# A submission that was given up for lost has been sent again.
[ ! -e "$jd_submission/abandoned" ] || exit 0

# Where the scheduler cannot wait for success, "needs" has the revision and status file of each run that had to complete.
jd_may_start() {
  [ ! -e "$jd_halt" ] || return
  [ ! -f "$jd_submission/needs" ] || while read -r jd_word jd_file; do
    awk -v revision="$jd_word" '$4 != "finished" { done = $1 == "end" && $4 == 0 && $5 == "-" && $6 == revision "" }
      END { exit !done }' "$jd_file" 2>/dev/null || return
  done <"$jd_submission/needs"
}

# Only the user can read what the command makes. Asking /proc spares a process.
jd_privately() {
  { read -r _ && read -r jd_word jd_umask; } 2>/dev/null </proc/self/status && [ "$jd_word" = Umask: ] || jd_umask=$(umask)
  umask 077
  "$@"
  set -- $?
  umask "$jd_umask"
  return "$1"
}

jd_index=$jd_task
if [ -n "$jd_pack" ]; then
  [ -n "${JOBDECK_PACKED-}" ] || jd_work_through
  jd_enter_packed
elif [ -z "$jd_keeps_indices" ]; then
  jd_index=$(sed -n "$((jd_task + 1)){p;q;}" "$jd_submission/runs")
fi
jd_run=$jd_sweep/runs/${jd_index:?the submission lists no such run}
jd_scheduler_log=$jd_submission/task-$jd_task.log
# The exit status of a run that did not run its course, where its own would mislead the scheduler.
jd_cut_short=75
# That of a run whose script could not be started.
jd_not_ready=74
cd "$jd_run" || exit

# Whether this job, or one that it was resubmitted from, has started before.
jd_again='' jd_starts=0
if [ -f status.tsv ]; then
  jd_starts=$(grep -c '^start' status.tsv)
  ! grep -q "^start.*[[:space:]]$jd_revision\$" status.tsv || jd_again=yes
fi

# Jobdeck reads the record of a waiting run only once this list names it.
jd_list_change() { echo "$jd_index" >>"$jd_sweep/changed"; }

if [ -z "$jd_pack$jd_again" ] && ! jd_may_start; then
  printf '%s\n' "$(date +%s) $jd_revision" blocked >>cancelled
  jd_list_change
  jd_cancel_waiting
  exit 0
fi

# jd_record EVENT A B [TIME]
jd_record() {
  printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$1" "${4:-$(date +%s)}" "$jd_job" "$2" "$3" "$jd_revision" >>"$jd_run/status.tsv"
}

if [ -n "$jd_again" ] && jd_status=$(jd_earlier_status) && [ -n "$jd_status" ]; then
  echo 'jobdeck: this run had finished when its job was requeued, so it was not run again. Retry runs it again.' >>stderr.log
  exit "$jd_status"
fi

# The scheduler requeues some runs by itself, and knows of neither the cap nor a cancel that came too late.
if [ -n "$jd_signal" ] && [ -n "$jd_again" ] && jd_why=$(jd_objection) && [ -n "$jd_why" ]; then
  jd_record final "$jd_why" -
  exit $jd_cut_short
fi

# An attempt that was killed could not record its end, so its last sample stands in for that.
if [ -d telemetry ] && awk '$1 == "start" { open = 1 } $1 == "end" || $1 == "seen" { open = 0 } END { exit !open }' status.tsv; then
  jd_seen=$(awk -F, '$1 + 0 > last { last = $1 + 0 } END { if (last) printf "%.0f", last }' telemetry/cpu-*.csv 2>/dev/null)
  [ -z "$jd_seen" ] || jd_record seen "$jd_seen" -
fi

# jd_archive FOLDER: puts away what the earlier attempts ran and printed. A log of the script's own naming is copied.
jd_archive() {
  [ ! -d "$1" ] || return 0
  mkdir -p "$1" || return
  for jd_file in script.sh prologue.sh stderr.log stdout.log login.log telemetry .workdir; do
    if [ -L $jd_file ] && [ -f $jd_file ]; then
      cp $jd_file "$1/" && rm $jd_file
    elif [ -L $jd_file ] || [ -e $jd_file ]; then
      mv $jd_file "$1/"
    fi || return
  done
}

if [ "$jd_revision" != - ] && [ -z "$jd_again" ]; then
  [ "$jd_starts" -eq 0 ] || jd_archive "attempts/$jd_starts" || exit
  rm -f prologue.sh script.sh
  [ -n "$jd_pack" ] || cp "$jd_sweep/revisions/$jd_revision/runs/$jd_index"/* . || exit
fi
if [ -n "$jd_pack" ]; then
  # shellcheck disable=SC1090
  . "$jd_scripts/$((jd_index / jd_scripts_per_file)).sh" && [ -n "$jd_unpacked" ] || exit $jd_not_ready
fi

# A pool gets this far on its head, and then copies the run to a worker.
if [ -n "${JOBDECK_PREPARE-}" ]; then
  if [ "$jd_revision" = - ]; then echo "$jd_index ."; else echo "$jd_index ./revisions/$jd_revision"; fi
  exit 0
fi

# Links the current folder as the run's working folder, and records which code is in it.
# shellcheck disable=SC2317
jd_note_workdir() {
  ln -sfn "$PWD" "$jd_run/.workdir"
  case $PWD/ in "$jd_sweep"/*) return ;; esac
  jd_commit=$(git rev-parse --verify HEAD) || return
  jd_changes=$(GIT_OPTIONAL_LOCKS=0 git status --porcelain --untracked-files=no | sed -n '1s/.*/dirty/p')
  jd_record commit "$jd_commit" "${jd_changes:--}"
}

# A shell ignores INT and QUIT in what it starts in the background, and not every env can undo that.
jd_launcher='env --default-signal=INT,QUIT'
jd_began=$($jd_launcher date +%s 2>/dev/null) || jd_launcher='' jd_began=$(date +%s)
# A packed run has a process group of its own, so that "kill 0" spares the others and what it leaves behind is found.
[ -z "$jd_pack" ] || ! command -v setsid >/dev/null || jd_launcher="setsid $jd_launcher"
jd_record start "$jd_restarts" "${jd_nodes:-$jd_node}" "$jd_began"
jd_list_change
[ -z "$jd_private" ] || jd_privately eval 'true >>stdout.log 2>>stderr.log'
jd_now=$jd_began
# shellcheck disable=SC1091
[ ! -f prologue.sh ] || { jd_now= && (. ./prologue.sh); }
jd_prepared=$?
jd_start_mirrors
jd_collect_messages

jd_mark=$jd_submission:$jd_job:$jd_restarts
jd_sampler='' jd_spreader='' jd_has_pipe=''

# Helpers on other nodes and in other steps read a pipe that only the wrapper holds open, so they end however it ends.
jd_open_pipe() {
  jd_pipe=$(mktemp -d 2>/dev/null || mktemp -d /tmp/jobdeck.XXXXXX) || return
  # shellcheck disable=SC2094
  mkfifo "$jd_pipe/pipe" && exec 9<>"$jd_pipe/pipe" 8<"$jd_pipe/pipe" && jd_has_pipe=yes
  rm -r "$jd_pipe"
}
case $jd_nodes${jd_signal:+,} in *,*) jd_open_pipe ;; esac

if [ -n "$jd_interval" ] && mkdir -p telemetry; then
  case $jd_has_pipe:$jd_nodes in yes:*,*)
    sh "$jd_submission/spread.sh" "$jd_submission/sampler.sh" "$jd_run/telemetry" "$jd_interval" "$jd_nodes" "$jd_node" \
      <&8 >telemetry/spread.log 2>&1 8<&- 9>&- &
    jd_spreader=$!
    ;;
  esac
  JOBDECK_MARK=$jd_mark sh "$jd_submission/sampler.sh" telemetry "$jd_interval" $$ "$jd_node" "$jd_spreader" "$jd_now" \
    </dev/null >/dev/null 2>&1 8<&- 9>&- &
  jd_sampler=$!
fi

# Signals meant for the batch script arrive here, so they are passed on.
jd_child='' jd_signalled='' jd_stopped=-
jd_forward() {
  # shellcheck disable=SC2034
  jd_signalled=yes jd_forwarded=yes
  [ -z "$jd_child" ] || { [ "${jd_pack:+$1}" = TERM ] && kill -s TERM -- "-$jd_child"; } 2>/dev/null || kill -s "$1" "$jd_child" 2>/dev/null
}
trap 'jd_stopped=stopped; jd_forward TERM; jd_note_eviction; jd_collect_messages' TERM
for jd_passed in HUP INT QUIT USR1 USR2; do
  # shellcheck disable=SC2064
  trap "jd_forward $jd_passed" $jd_passed
done
if [ -n "$jd_signal" ]; then
  trap 'jd_signalled=yes jd_alerted=yes' URG
  [ -z "$jd_notice" ] || trap 'jd_signalled=yes jd_alerted=yes jd_noticed=yes' "$jd_notice"
fi

# The #! line is read here, since scratch is often mounted so that nothing on it can be executed.
{ read -r jd_interpreter && read -r jd_line; } <script.sh
(
  trap - INT QUIT
  unset JOBDECK_TERMINAL
  JOBDECK_ATTEMPT=$((jd_starts + 1))
  export JOBDECK_RUN_DIR="$jd_run" JOBDECK_RUN_INDEX="$jd_index" JOBDECK_MARK="$jd_mark" JOBDECK_ATTEMPT
  export PYTHONUNBUFFERED="${PYTHONUNBUFFERED-1}"
  [ ! -f "$jd_submission/secrets.sh" ] || export JOBDECK_SECRETS="$jd_submission/secrets.sh"
  [ ! -f "$jd_submission/container.sh" ] || export JOBDECK_CONTAINER="$jd_submission/container.sh"
  jd_export_variables
  [ "$jd_parallel" -eq 1 ] || jd_share_job
  [ $jd_prepared -ne $jd_not_ready ] || exit $jd_not_ready
  if [ -n "${jd_login-}" ]; then
    export BASH_ENV="$jd_login"
    jd_interpreter=${jd_interpreter% -l}
  elif case $jd_line in eval*JOBDECK_OPEN_LOGS*) ;; *) grep -q '^eval .*JOBDECK_OPEN_LOGS' script.sh ;; esac; then
    jd_divert_login || exit $jd_not_ready
  fi
  set -f
  # shellcheck disable=SC2086
  exec $jd_launcher ${jd_interpreter#??} "$jd_run/script.sh"
) </dev/null >>stdout.log 2>>stderr.log 3>&- 4<&- 5>&- 6<&- 7>&- 8<&- 9>&- &
jd_child=$! jd_group=$!
[ $jd_stopped = - ] || jd_forward TERM
[ -z "$jd_signal" ] || jd_start_watching

# A trapped signal ends a wait early. Waiting again gives 127 if the first wait had the real status after all.
jd_status='' jd_signalled=yes
while [ -n "$jd_signalled" ]; do
  while [ -n "$jd_alerted" ]; do jd_heed; done
  [ -z "$jd_overdue" ] || { jd_status=143 && break; }
  jd_signalled=
  wait $jd_child 2>/dev/null
  jd_later=$?
  [ $jd_later -eq 127 ] && [ -n "$jd_status" ] || jd_status=$jd_later
done
# The scheduler's TERM may have reached the script first. No verdict on the job would correct a packed run.
[ -z "$jd_pack" ] || [ "$jd_status" -lt 128 ] || [ -n "$jd_doomed" ] || sleep 1
# A pool has given this attempt up, and the run's folder may be another's by now.
[ ! -e "$jd_submission/abandoned-$jd_task.$jd_restarts" ] || exit $jd_cut_short
[ "$jd_status" -ne 142 ] || jd_status=${jd_saved_status:-142}
jd_check_login || [ "$jd_status" -ne 0 ] || jd_status=$jd_not_ready
jd_settle_cause
[ -n "$jd_overdue" ] || jd_child=
[ -z "$jd_pack" ] || jd_end_leftovers

exec 9>&-
[ -z "$jd_sampler" ] || { kill "$jd_sampler"; wait "$jd_sampler"; } 2>/dev/null
# A step that is left to end with the job counts as cancelled. One that hangs must not keep the job.
jd_tries=0
# shellcheck disable=SC2086
while [ -z "$jd_overdue" ] && jd_any_lives $jd_spreader $jd_announcer; do
  [ $((jd_tries += 1)) -lt 30 ] || { kill -s KILL $jd_spreader $jd_announcer 2>/dev/null; break; }
  sleep 0.1 2>/dev/null || sleep 1
done
# A short run has only the header and the opening row.
jd_has_samples() { [ -n "$jd_spreader" ] || { read -r _ && read -r _ && read -r _; } <"telemetry/cpu-$jd_node.csv"; }
if [ -n "$jd_sampler" ] && jd_has_samples 2>/dev/null; then
  # The sum of each node's peak since the row that opened this attempt.
  jd_peak=$(exec awk -v nodes="${jd_nodes:-$jd_node}" 'BEGIN {
    for (node = split(nodes, name, ","); node > 0; node--) {
      file = "telemetry/cpu-" name[node] ".csv"; peak = 0
      while ((getline row < file) > 0) { split(row, cell, ","); if (cell[2] == "") peak = 0; else if (cell[4] + 0 > peak) peak = cell[4] + 0 }
      close(file); sum += peak
    }
    if (sum) printf "%.0f", sum }' 2>/dev/null)
  [ -z "$jd_peak" ] || jd_record peak "$jd_peak" -
fi
jd_collect_messages
[ -n "$jd_overdue" ] || jd_finish_mirrors
if [ -n "$jd_cause" ]; then
  jd_record end "$jd_status" "$jd_cause"
  [ -z "$jd_signal" ] || jd_come_back
  # A program that is still saving keeps the time that the scheduler gives between TERM and KILL.
  # shellcheck disable=SC2086
  while jd_end_shells; jd_any_lives $jd_child $jd_told; do sleep 1; done
  jd_finish_mirrors
  case $jd_status in 0 | 99) exit $jd_cut_short ;; *) exit "$jd_status" ;; esac
fi
# Whether such an end is a failure is for the scheduler to say.
jd_ended=$(date +%s)
! jd_may_come_back "$jd_status" $((jd_ended - jd_began)) || jd_stopped=stopped
# A script can go on and exit 0 after one of its programs was killed for memory.
jd_count_kills 2>/dev/null
[ "$jd_kills" = "${jd_earlier_kills-}" ] || case $jd_stopped:$jd_kills in -:*[1-9]*) jd_stopped=memory ;; esac
jd_prune
jd_record end "$jd_status" $jd_stopped "$jd_ended"
jd_finish
# An end by TERM is the doing of the user or the scheduler, and no failure of the run.
case ${jd_halt:+$jd_stopped:$jd_status} in
  '' | stopped:* | -:0 | -:143) ;;
  *) echo "$jd_index" >>"$jd_halt"; jd_cancel_waiting ;;
esac
exit "$jd_status"
