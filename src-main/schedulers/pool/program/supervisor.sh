# shellcheck shell=sh disable=SC2154,SC2034
# The supervisor of a task on a worker. It runs on the head, and talks to "attend" (worker.sh) over ssh, a line each in turn.

# The worker needs this long to notice that a lease has run out, and to kill the task.
FENCE_SECONDS=3

say() { printf '%s\n' "$@" >&5; } 2>/dev/null
hear() { read -r reply detail <&6; }

# A login may print anything before the program's first word.
skip_login_output() { while read -r line; do [ "$line" != jobdeck ] || return 0; done; return 1; }

call() {
  mkfifo "scratch/$$.to" "scratch/$$.from" || return
  on_worker "$slot" attend "$key" "$restarts" "$worker" "$lease" <"scratch/$$.to" >"scratch/$$.from" 2>"scratch/$$.errors" &
  link=$!
  exec 5>"scratch/$$.to" 6<"scratch/$$.from"
  skip_login_output <&6
}

call_unless_lost() { [ ! -e "$state/lost" ] && call; }

hang_up() {
  exec 5>&- 6<&-
  [ -z "$link" ] || wait "$link"
  rm -f "scratch/$$".*
}

# note_fault STATUS WHAT: keeps new tasks from the worker for a minute, and shows why. A connection that broke, which
# ssh reports as 255, says nothing against the worker.
note_fault() {
  [ "$1" -eq 255 ] || echo "$2: $(grep -hs . "scratch/$$.copying" "scratch/$$.errors" | head -n 2 | tr '\n' ' ')" >"$state/fault"
  return 1
}

# Answers the worker until the task has ended and all that it made is here. Then $status and $outcome are set.
listen() {
  while hear; do
    give_up_at=''
    case $reply in
      alive)
        order=-
        [ ! -s "stop/$key" ] || read -r order <"stop/$key"
        say "${order:--}"
        ;;
      has) take_new_bytes "${detail% *}" "${detail#* }" ;;
      end)
        # shellcheck disable=SC2086
        set -- $detail
        status=$1 outcome=$2
        [ "$3" = - ] || drop "$id"
        [ -z "$4" ] || locked "$state/copying" collect "$4" "$5" "$6" || [ -s "stop/$key" ] || return
        say collected
        return 0
        ;;
    esac
  done
  return 1
}

conclude() {
  [ "$outcome" != lost ] || restore_start
  rm -f "$state/start-$key.$restarts"
  if [ "$outcome" = lost ]; then finish_unseen; else finish "$status" "$outcome"; fi
}

# The task goes on through a broken connection. It is given up only once the worker must have killed it.
see_through() {
  give_up_at=''
  until listen; do
    hang_up
    until
      now=$(date +%s)
      [ -n "$give_up_at" ] || { give_up_at=$((now + lease + FENCE_SECONDS)) && in_background check-in "$worker"; }
      [ "$now" -le $give_up_at ] || { : >"$state/untidy"; outcome=lost && conclude; return; }
      sleep $((give_up_at - now > 60 ? 10 : 1))
      call && say follow
    do hang_up; done
  done
  hang_up
  conclude
}

# follow KEY WORKER SLOT RESTARTS: takes over from a supervisor that is gone.
follow() {
  trap : PIPE
  key=$1 worker=$2 slot=$3 restarts=$4 slot_file=busy/$2/$3
  split_key "$key"
  read_spec
  read_workers
  locate_worker
  call && say follow
  see_through
}

# GNU parallel does not know of tasks that were there before it, so take_task keeps its slot until one of those ends.
await_slot() {
  until read_open_slots; count "busy/$worker"/*; [ "$count" -lt "$slots" ]; do
    [ "$slots" -gt 0 ] && is_alive dispatcher && sleep 0.5 || return
  done
}

claim_offer() {
  for file in offered/*; do
    key=${file#*/}
    [ -e "$file" ] && claim "$file" "$$ $worker" && return
  done
  return 1
}

# Counting after the claim keeps the limit while slots above a lowered one are still in use.
claim_slot() {
  slot=0 slot_file=''
  set -C
  while [ $((slot += 1)) -le "$slots" ]; do
    { echo "$key" >"busy/$worker/$slot"; } 2>/dev/null && slot_file=busy/$worker/$slot && break
  done
  set +C
  count "busy/$worker"/*
  [ -n "$slot_file" ] && [ "$count" -le "$slots" ] && echo "$$ $worker $slot" >"running/$key"
}

# Fails if the worker is not ready. Sets $status if the task has no need to start, and $index if it works in a copy.
prepare_worker() {
  status='' link='' index=''
  # An sshd turns away logins beyond ten at a time, so a worker's slots sign in four at a time.
  if [ -e "scratch/$worker.$slot" ]; then call; else locked "$state/login-$((slot % 4))" call_unless_lost; fi || return
  while IFS= read -r line; do say "spec $line"; done <"arrays/$id/spec"
  say look
  hear || return
  echo "$reply" >"$state/folder"
  [ "$reply" = shared ] || send_run
}

# take_task WORKER: what GNU parallel runs when the worker has a free slot.
take_task() {
  trap : PIPE
  worker=$1
  await_slot && claim_offer || return 0
  split_key "$key"
  claim_slot || { put_back; return; }
  read_spec
  locate_worker
  choose_gpu "$slot"
  count_starts
  restarts=$starts
  if ! prepare_worker; then
    # It has not started, so this is no attempt.
    hang_up
    if [ -s "stop/$key" ]; then finish - cancelled; else put_back; fi
    check_in "$worker" wait
    sleep 1
  elif [ -n "$status" ] || [ -s "stop/$key" ]; then
    say collected
    hang_up
    finish "${status:--}" exited
  else
    [ -z "$index" ] || keep_start
    journal start "$worker $gpu"
    say "run $gpu"
    see_through
  fi
}
