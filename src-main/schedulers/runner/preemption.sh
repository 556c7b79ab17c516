# shellcheck shell=sh disable=SC2154,SC2034
# The wrapper's part in a preemption or a time limit: it warns the program, records the cause, and brings the run back.
#
# Lines above this text set jd_preemptible (empty if nothing can preempt the job) and, with onPreempt, jd_signal,
# jd_warn_seconds and jd_max_attempts (0 for no requeue). What the scheduler gives is in hooks.sh.

case " $jd_safe " in *" ${jd_partition:-?} "*) jd_preemptible= ;; esac

jd_cause='' jd_deadline='' jd_told='' jd_alerted='' jd_noticed='' jd_overdue='' jd_evicted='' jd_clock='' jd_announcer=''
jd_phase='' jd_threat=- jd_forwarded='' jd_reached='' jd_held='' jd_saved_status='' jd_paused=''

jd_look() {
  # shellcheck disable=SC2046
  set -- $(jd_outlook 2>/dev/null 9>&-)
  jd_phase=${1-} jd_threat=${2:--} jd_ends=${3-}
}

# At least half of each attempt is left for work.
jd_seconds_until_warning() {
  jd_lead=$(((jd_ends - jd_began) / 2))
  [ $jd_lead -lt "$jd_warn_seconds" ] || jd_lead=$jd_warn_seconds
  echo $((jd_ends - jd_lead - $(date +%s)))
}

# It asks again on waking, since a limit can be raised.
jd_watch_clock() {
  trap 'kill $! 2>/dev/null; exit' TERM
  while jd_look; [ -z "$jd_phase" ] || [ -n "$jd_ends" ]; do
    jd_pause=30
    [ -z "$jd_phase" ] || jd_pause=$(jd_seconds_until_warning)
    [ "$jd_pause" -gt 0 ] || { kill -s URG $$ && jd_pause=5; } || return
    sleep "$jd_pause" &
    wait $!
  done
}

# The wrapper's pipe must be open on descriptor 8.
jd_start_watching() {
  jd_watch_clock </dev/null >/dev/null 2>&1 8<&- 9>&- &
  jd_clock=$!
  [ -n "$jd_preemptible" ] && [ -n "$jd_has_pipe" ] || return 0
  (jd_announce | while read -r _; do kill -s URG $$; done) <&8 >/dev/null 2>&1 8<&- 9>&- &
  jd_announcer=$!
}

jd_note_cause() {
  [ -n "$jd_cause" ] || jd_record warned "$1" "${2:--}"
  jd_cause=${jd_cause:-$1}
}

# jd_tell [hold]: signals the script's programs that handle the signal. Any other process would die of it.
# With "hold", the shells above each are stopped first, so that none goes on to its next line. It prints a line for each
# program: its pid, and those of its shells.
jd_tell() (
  holds=${1-}
  number=1
  while [ "$(kill -l $number)" != "$jd_signal" ] && [ $number -lt 32 ]; do number=$((number + 1)); done
  if [ -d /proc/self ]; then
    parents=$(grep -s '^PPid' /proc/[0-9]*/status | sed 's,^/proc/,,; s,/.*:,,')
    name_of() { readlink "/proc/$1/exe"; }
    catches() {
      mask=$(sed -n 's/^SigCgt:.*\(........\)$/\1/p' "/proc/$1/status")
      [ $((0x${mask:-0} >> ($2 - 1) & 1)) -eq 1 ]
    }
    # A shell always catches INT, and with an EXIT trap every deadly signal, such as VTALRM. Then its text has to tell.
    traps() {
      catches "$1" $number || return
      { [ "$jd_signal" != INT ] && ! catches "$1" 26; } ||
        grep -aEqs "trap .*[ 	](SIG)?($jd_signal|$number)([^0-9A-Z]|\$)" "/proc/$1/cmdline" "/proc/$1/fd/255" "/proc/$1/fd/10"
    }
  else
    parents=$(ps -A -o pid= -o ppid=)
    name_of() { ps -p "$1" -o comm=; }
    catches() { case $name in */tee | tee | */sleep | sleep | */time | */cat | cat) false ;; esac; }
    traps() { [ "$1" = "$jd_child" ] && grep -Eq "trap .*[ 	](SIG)?$jd_signal" script.sh; }
  fi
  # A program is left to pass the signal on, since its workers may have inherited the handler.
  # shellcheck disable=SC2086
  hold() {
    [ -z "$holds" ] || [ -z "$2" ] || kill -s STOP $2
    echo "$1$2"
  }
  # visit PID SHELLS. A launcher is not held, since its program may need it in order to save.
  visit() {
    name=$(name_of "$1")
    if jd_is_container "$1"; then
      :
    elif [ -z "$name" ]; then
      # A launcher whose program has saved and ended already.
      [ -z "$holds" ] || [ "$(cat "/proc/$1/comm")" != "${jd_relay:-/}" ] || hold "$@"
      return
    elif [ "${name##*/}" = "$jd_relay" ]; then
      hold "$@" && jd_pass_on "$1" >/dev/null
      return
    elif jd_is_shell "$name"; then
      if traps "$1"; then hold "$@" && kill -s "$jd_signal" "$1"; else set -- "$1" "$2 $1"; fi
    elif catches "$1" $number; then
      hold "$@" && kill -s "$jd_signal" "$1"
      return
    elif [ "$1" = "$jd_child" ] && [ -f program ]; then
      set -- "$1" " $1"
    fi
    for child in $(echo "$parents" | awk -v parent="$1" '$2 == parent { print $1 }'); do visit "$child" "$2"; done
  }
  visit "$jd_child" ''
) 2>/dev/null

jd_is_shell() { case ${1##*/} in sh | ash | bash | dash | ksh* | zsh* | csh | tcsh | busybox) ;; *) false ;; esac; }

# Prints the pids of the script and all that descends from it.
jd_list_script() {
  ps -A -o pid= -o ppid= | awk -v root="$jd_child" '{ parent[$1] = $2 }
    END { for (pid in parent) { for (up = pid; up in parent && up != root && up > 1;) up = parent[up]; if (up == root) print pid } }'
}

# What starts a container catches every signal, and would pass it to the script's shell, which dies of it.
jd_is_container() { grep -Eqs '^(starter|apptainer|singularity|appinit|sinit|squashfuse|fuse)' "/proc/$1/comm"; }

# A program whose shell is held stays a zombie when it ends.
jd_any_lives() {
  for jd_pid; do
    kill -0 "$jd_pid" || continue
    if [ -d /proc/self ]; then read -r jd_stat <"/proc/$jd_pid/stat" || continue; else jd_stat=") $(ps -o stat= -p "$jd_pid")"; fi
    case ${jd_stat##*) } in Z*) ;; *) return 0 ;; esac
  done 2>/dev/null
  return 1
}

# Ends each held shell once its programs have ended. Scripts trap TERM, and hardly ever ALRM, on which bash still runs
# an EXIT trap. The run's exit status is then that of the program.
jd_end_shells() {
  jd_needed=$(echo "$jd_reached" | while read -r pid shells; do ! jd_any_lives "$pid" || printf ' %s ' "$shells"; done)
  jd_left=
  for jd_shell in $jd_held; do
    case $jd_needed in *" $jd_shell "*) jd_left="$jd_left $jd_shell" && continue ;; esac
    [ -n "$jd_saved_status" ] || jd_saved_status=$(for pid in $jd_told; do cat "/proc/$pid/stat"; done |
      awk '$NF > 0 { status = $NF % 128 ? 128 + $NF % 128 : $NF / 256 } END { print status + 0 }')
    kill -s ALRM "$jd_shell" && kill -s CONT "$jd_shell"
  done 2>/dev/null
  jd_held=$jd_left
}

jd_warn_programs() {
  jd_reached=$(jd_tell hold)
  jd_told=$(echo "$jd_reached" | cut -d ' ' -f 1)
  jd_held=$(echo "$jd_reached" | cut -s -d ' ' -f 2- | tr ' ' '\n' | sort -u)
  ! echo "$jd_held" | grep -qx "$jd_child" || jd_paused=
  jd_unpause
}

jd_unpause() {
  [ -z "$jd_paused" ] || kill -s CONT "$jd_child"
  jd_paused=
}

# Waits for the programs too, since a shell with a trap may end before them. One that is only starting up is told later.
jd_wind_down() {
  # shellcheck disable=SC2086
  while jd_any_lives $jd_child $jd_told && [ -z "$jd_overdue" ]; do
    [ -n "$jd_told" ] || jd_warn_programs
    jd_end_shells
    [ "$jd_max_attempts" -eq 0 ] || [ "$(date +%s)" -lt $((${jd_deadline:-9999999999} - jd_margin)) ] || jd_overdue=yes
    sleep 0.3 2>/dev/null || sleep 1
  done
}

jd_heed() {
  jd_alerted=
  [ -z "$jd_cause" ] && [ "$jd_stopped" = - ] || return 0
  # The scheduler's own signal may have reached a program already, so the script waits while the scheduler is asked.
  if [ -n "$jd_relay" ] && jd_is_shell "$(readlink "/proc/$jd_child/exe")"; then kill -s STOP "$jd_child" && jd_paused=yes; fi
  jd_look
  [ "$jd_phase:$jd_threat" = running:preempted ] || jd_unpause
  [ "$jd_phase" = running ] || return 0
  [ "$jd_threat" != - ] || [ -z "$jd_ends" ] || [ "$(jd_seconds_until_warning)" -gt 0 ] || jd_threat=timeout
  case $jd_threat in
    checkpoint) jd_noticed= && jd_tell >/dev/null ;;
    preempted | timeout)
      jd_deadline=$jd_ends
      jd_note_cause "$jd_threat" "$jd_deadline"
      kill "$jd_clock" 2>/dev/null
      jd_wind_down
      ;;
  esac
}

# The record cannot wait for the script's end, since KILL may come first.
jd_note_eviction() {
  jd_was_evicted || return 0
  jd_evicted=yes
  jd_note_cause preempted
  [ "${jd_max_attempts:-0}" -eq 0 ] || jd_overdue=yes
}

# Leaves jd_cause set only if the script did not run its course.
jd_settle_cause() {
  [ -z "$jd_clock" ] || kill "$jd_clock" 2>/dev/null
  if [ -z "$jd_cause" ] && [ -n "$jd_preemptible" ] && [ "$jd_stopped" = - ]; then
    jd_look
    [ "$jd_threat" != preempted ] || jd_cause=preempted
  fi
  [ -z "$jd_told$jd_overdue$jd_evicted" ] || return 0
  # A site can warn the script by a signal of the script's own choice.
  { [ "$jd_cause" = preempted ] && { [ -n "$jd_forwarded" ] || jd_was_disturbed; }; } || jd_cause=
}

# For a script that ran its course in a job that can be preempted. A requeue up to the recorded time is the scheduler's
# own, and a later one the user's. The record comes first, since the scheduler may not answer.
jd_finish() {
  [ -z "$jd_pack" ] && [ -n "$jd_partition" ] && [ -n "$jd_preemptible" ] && [ "$jd_stopped" = - ] || return 0
  case $jd_phase in running | '') ;; *) return 0 ;; esac
  jd_record final finished 9999999999 "$jd_ended"
  if [ -n "$jd_phase" ] && jd_forbid_requeue >/dev/null 2>&1; then jd_record final finished $(($(date +%s) + 10)) "$jd_ended"; fi
}

# Prints the exit status of a run that had finished when the scheduler requeued it unasked.
jd_earlier_status() {
  # shellcheck disable=SC2046
  set -- $(awk -F '\t' '$1 == "start" { until = 0 } $1 == "end" { status = $4 }
    $1 == "final" && $4 == "finished" { until = $5 } END { if (until) print status, until }' status.tsv)
  [ $# -gt 0 ] || return 0
  jd_since=$(jd_requeued_at 2>/dev/null)
  [ "${jd_since:-0}" -gt "$2" ] || echo "$1"
}

jd_starts_so_far() { grep -cs "^start.*[[:space:]]$jd_revision\$" status.tsv; }
jd_was_cancelled() { grep -qs " $jd_revision\$" cancelled; }

# Prints why the run must not start again, whoever has requeued it.
jd_objection() {
  if jd_was_cancelled; then
    echo cancelled
  elif [ "$jd_max_attempts" -gt 0 ] && [ "$(jd_starts_so_far)" -ge "$jd_max_attempts" ]; then
    echo attempts
  fi
}

# A requeue would undo a cancel, so the job must be seen to run just before.
jd_come_back() {
  jd_why=$(jd_objection)
  [ "$jd_max_attempts" -gt 0 ] || jd_why=${jd_why:-unwanted}
  if [ -z "$jd_why" ]; then
    jd_look
    case $jd_phase in
      requeued) return ;;
      stopping) [ -n "$jd_evicted" ] || jd_why=stopped ;;
      '') [ "$jd_stopped" = - ] || jd_why=stopped ;;
    esac
  fi
  [ -n "$jd_why" ] || jd_requeue >>stderr.log 2>&1 || jd_why=refused
  [ -n "$jd_why" ] || return 0
  jd_record final "$jd_why" -
  jd_forbid_requeue >/dev/null 2>&1
}
