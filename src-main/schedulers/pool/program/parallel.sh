# shellcheck shell=sh disable=SC2154,SC2034
# The dispatcher's dealings with GNU parallel, which runs "attach KEY" (worker.sh) on a worker with a free slot. Its ssh
# command is "relay". A key too many costs nothing, since a task starts only if it is still in "offered". There is no
# --retries, which would also rerun a task that failed by itself.

logins='' logins_time=1000000000 parallel_pid='' parallel_status='' stalled=0 tended=' '

# The package moreutils has another program of that name.
has_parallel() {
  found=$(command -v parallel) || return
  grep -qsxF "$found" parallel-path && return
  parallel --version </dev/null 2>/dev/null | grep -q 'GNU parallel' && echo "$found" >parallel-path
}

# Sets $workers_free, and $wanted_logins to the text of an --sshloginfile. A removed worker may still have tasks.
survey_workers() {
  workers_free=0 largest=0 wanted_logins=''
  for worker in $workers; do [ -d "busy/$worker" ] || mkdir "busy/$worker"; done
  for worker in busy/[!:]*; do
    [ -d "$worker" ] || continue
    worker=${worker#*/} && count_free_slots
    case $tended in *" $worker "*) ;; *) tended="$tended$worker " && in_background tend "$worker" $$ ;; esac
    [ -n "$parallel_status" ] || { has_parallel; parallel_status=$?; }
    [ "$parallel_status" -eq 0 ] || continue
    [ "$slots" -gt 0 ] || continue
    workers_free=$((workers_free + free)) largest=$((slots > largest ? slots : largest))
    wanted_logins="$wanted_logins$slots/exec sh $self relay $worker worker\n"
  done
}

start_parallel() {
  make_scratch && rm -f scratch/keys parallel-failure && mkfifo scratch/keys || return
  PARALLEL_SHELL=/bin/sh parallel --plain --ungroup --jobs 100% --sshloginfile ./logins exec sh "$self" attach {} \
    <scratch/keys >/dev/null 2>parallel.log &
  parallel_pid=$!
  exec 7>scratch/keys
}

feed_parallel() {
  count offered/* || { stalled=0 && return; }
  if [ -n "$parallel_pid" ] && ! kill -0 "$parallel_pid" 2>/dev/null; then
    wait "$parallel_pid"
    echo "It ended with status $?. $(tail -n 3 parallel.log)" >parallel-failure
    parallel_pid='' parallel_status=1 logins='' workers_free=0
  fi
  set -- offered/*
  # An offer lingers if a connection failed, or if GNU parallel missed a change of the logins that came while it started.
  if [ "$1" = "$oldest" ]; then stalled=$((stalled + 1)); else stalled=0; fi
  oldest=$1 idle=0
  [ "$workers_free" -gt 0 ] || { mv "$@" waiting/ 2>/dev/null; return; }
  if [ "$wanted_logins" != "$logins" ] || [ $stalled -ge 30 ]; then
    # It reads them again if their time has moved by over a second, and then waits for a key for each slot of a worker.
    logins=$wanted_logins offers='' stalled=0
    printf %b "$logins" >logins.new && perl -e 'utime $ARGV[0], $ARGV[0], "logins.new"' $((logins_time += 2))
    mv logins.new logins
    [ -n "$parallel_pid" ] || start_parallel
    for file; do offers="$offers ${file#*/}"; done
    while [ $((largest -= 1)) -ge 0 ]; do offers="$offers ${file#*/}"; done
  fi
  for key in $offers; do echo "$key" >&7; done
}
