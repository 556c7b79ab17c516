# shellcheck shell=sh disable=SC2154,SC2034
# The dispatcher's dealings with GNU parallel, which decides when a task starts and on which worker.
#
# Tasks that may start are moved to "offered", and GNU parallel is given a line for each. What it runs as a worker's ssh
# command is take_task (supervisor.sh), which takes the oldest offer there. So a task can be held or cancelled up to the moment
# it starts, and a line too many costs nothing. There is no --retries, which would also rerun a task that failed by itself.

logins='' logins_time=1000000000 parallel_pid='' parallel_is_usable='' stalled=0 last_offers=0

# Sets $worker_free, and $wanted_logins to the text of an --sshloginfile.
survey_workers() {
  worker_free=0 largest=0 wanted_logins=''
  [ -n "$parallel_is_usable" ] || return 0
  for worker in $workers; do
    read_open_slots
    [ -d "workers/$worker" ] || { mkdir -p "workers/$worker" && in_background check-in "$worker"; }
    [ "$slots" -gt 0 ] || continue
    count "busy/$worker"/*
    worker_free=$((worker_free + (slots > count ? slots - count : 0))) largest=$((slots > largest ? slots : largest))
    wanted_logins="$wanted_logins$slots/sh $self take_task $worker worker
"
  done
}

# GNU parallel reads the file again if its time has moved on by more than a second.
write_logins() {
  logins=$wanted_logins
  printf %s "$logins" >logins.new && perl -e 'utime $ARGV[0], $ARGV[0], "logins.new"' $((logins_time += 2)) &&
    mv logins.new logins
}

start_parallel() {
  locked scratching make_scratch
  rm -f scratch/lines parallel-failure
  mkfifo scratch/lines || return
  PARALLEL_SHELL=/bin/sh parallel --plain --ungroup --jobs 100% --sshloginfile ./logins true \
    <scratch/lines >/dev/null 2>parallel.log &
  parallel_pid=$!
  exec 7>scratch/lines
}

feed() {
  lines=$1
  while [ $((lines -= 1)) -ge 0 ] && echo task >&7; do :; done
}

# feed_parallel COUNT: for tasks that were just offered.
feed_parallel() {
  count offered/*
  [ "$count" -gt 0 ] || { stalled=0 && return; }
  if [ -n "$parallel_pid" ] && ! kill -0 "$parallel_pid" 2>/dev/null; then
    exec 7>&-
    wait "$parallel_pid"
    echo "It ended with status $?. $(tail -n 3 parallel.log)" >parallel-failure
    parallel_pid='' parallel_is_usable='' logins='' worker_free=0
  fi
  # Offers that linger while others are taken mean that it does not know of some worker.
  stalled=$((stalled + ($1 == 0 && count >= last_offers ? 2 : 1)))
  last_offers=$count idle=0
  if [ "$worker_free" -eq 0 ]; then
    mv offered/* waiting/ 2>/dev/null
  elif [ "$wanted_logins" != "$logins" ] || [ $stalled -ge 30 ]; then
    # Also if nothing has changed, since it misses a change that comes while it starts.
    write_logins
    [ -n "$parallel_pid" ] || start_parallel
    # After reading the logins, it starts nothing until it has a line for each slot of a worker.
    feed $((count + largest))
    stalled=0
  else
    feed "$1"
  fi
}

# Every few seconds, while the dispatcher lives.
look_after_workers() {
  if has_parallel; then parallel_is_usable=yes; else parallel_is_usable=''; fi
  for worker in $workers; do in_background check-in "$worker"; done
  recover
  [ $((rounds += 1)) -lt 60 ] || { rounds=0 && tidy_workers 10; }
}

# tidy_workers MINUTES: has them remove what lost tasks left, and the copies of sweeps that were not used for so long.
tidy_workers() {
  for state in workers/*; do
    [ ! -e "$state/untidy" ] || [ -e "$state/lost" ] || in_background tidy-worker "${state#*/}" "$1"
  done
}
