# shellcheck shell=sh disable=SC2154,SC2317
# The wrapper's part in a run's logs. A run's prologue.sh calls the first two functions.

# jd_redirect NAME PATH [append|truncate]: for a log that is this run's alone. The usual name becomes a link to it.
jd_redirect() {
  [ "$2" != "$jd_run/$1" ] || return 0
  jd_open_log "$@" && ln -sf "$2" "$jd_run/$1"
}

# jd_mirror NAME PATH [append|truncate]: for a log that other jobs may write too. It gets a copy of the run's own.
jd_mirror() { jd_open_log "$@" && ln -sf "$2" "$jd_run/.$1"; }

jd_open_log() {
  [ -d "${2%/*}/" ] || mkdir -p "${2%/*}" || return
  case ${3-}:$jd_again in : | truncate:*) true >"$2" ;; esac
  return 0
}

# Descriptors 4 and 6 keep the offset up to which each log was copied.
jd_copy_logs() (
  trap '' TERM
  cat <&4 >&5
  cat <&6 >&7
) 2>/dev/null

jd_start_mirrors() {
  jd_copier=
  [ -L .stdout.log ] || [ -L .stderr.log ] || return 0
  true >>stdout.log 2>>stderr.log
  [ ! -L .stdout.log ] || { command exec 4<stdout.log 5>>.stdout.log && cat <&4 >/dev/null; }
  [ ! -L .stderr.log ] || { command exec 6<stderr.log 7>>.stderr.log && cat <&6 >/dev/null; }
  rm -f .stdout.log .stderr.log
  (
    trap '' HUP INT QUIT USR1 USR2
    trap 'kill $!; exit' TERM
    while kill -0 $$; do
      sleep 1 &
      wait $!
      jd_copy_logs
    done
  ) >/dev/null 2>&1 &
  jd_copier=$!
}

jd_finish_mirrors() {
  [ -n "$jd_copier" ] || return 0
  { kill "$jd_copier"; wait "$jd_copier"; } 2>/dev/null
  jd_copier=
  jd_copy_logs
}

# The scheduler explains a time limit or a kill in its own log. That belongs with the run's errors.
jd_collect_messages() {
  [ -z "$jd_pack" ] || return 0
  [ ! -s "$jd_scheduler_log" ] || while IFS= read -r jd_message || [ -n "$jd_message" ]; do
    case $jd_message in 'The output of this job is in '*) ;; *) printf '%s\n' "$jd_message" ;; esac
  done <"$jd_scheduler_log" >>"$jd_run/stderr.log"
  printf 'The output of this job is in %s\n' "$jd_run" >"$jd_scheduler_log"
}

# What a shell prints as it starts is not the run's output. So it goes to login.log, until the script opens the logs.
jd_divert_login() {
  # shellcheck disable=SC2016
  export JOBDECK_OPEN_LOGS='exec >>"$JOBDECK_RUN_DIR/stdout.log" 2>>"$JOBDECK_RUN_DIR/stderr.log"; true >"$JOBDECK_RUN_DIR/.begun"; unset JOBDECK_OPEN_LOGS'
  jd_privately eval 'true >login.log' && { [ ! -e .begun ] || rm .begun; } && exec >>login.log 2>&1
}

# Fails if the shell never got to the script, as when a profile ends in "exec zsh".
jd_check_login() {
  [ -f login.log ] || return 0
  if [ ! -e .begun ]; then
    { cat login.log && echo 'jobdeck: the shell ended before the first line of the script.'; } >>stderr.log
    rm -f login.log
    return 1
  fi
  if [ -n "$jd_pack" ]; then :; elif [ -s login.log ]; then rm -f .begun; else rm -f .begun login.log; fi
}
