# shellcheck shell=sh disable=SC2154,SC2034
# The head's end of "attach" (worker.sh). A task starts only once the worker has answered and the start is in the
# journal, so the head always knows where it is.

say() { printf '%s\n' "$@" >&5; } 2>/dev/null

open_link() {
  [ ! -e "$state/lost" ] && mkfifo "scratch/$$.to" "scratch/$$.from" || return
  reach "cd ~/$base && $*" <"scratch/$$.to" >"scratch/$$.from" 2>"scratch/$$.errors" &
  link=$!
  exec 5>"scratch/$$.to" 6<"scratch/$$.from"
  # Newer releases of GNU parallel give their program as input, and not in the command.
  case $* in 'exec perl - '*) cat >&5 ;; esac
  skip_login_output <&6
}

# connect COMMAND... By default sshd allows ten sessions on a connection, and ten logins at a time.
connect() {
  connection=$(($$ % (slots / 4 + 1) + 1))
  if [ -e "scratch/$worker.$connection" ]; then open_link "$@"; else locked "$state/login" open_link "$@"; fi
}

# hang_up [FAULT]: a fault keeps new tasks from the worker for a minute. A broken connection (255) is none.
hang_up() {
  exec 5>&- 6<&-
  [ -z "$link" ] || wait "$link" || [ $? -eq 255 ] || [ -z "$1" ] || note_fault "$1" "scratch/$$.errors"
  rm -f "scratch/$$".* && link=''
}
note_fault() { echo "$1: $(grep . "$2" | head -n 2 | tr '\n' ' ')" >"$state/fault"; }

# Sets $reply to whether the worker sees the sweep's folder: shared or apart.
describe_task() {
  while IFS= read -r line; do say "$line"; done <"arrays/$id/spec"
  say '' "$restarts $worker $gpu" && read -r reply <&6
}

# Sets $status and $outcome once the task has ended and all that it made is here. A stop need not wait out a fault.
await_end() {
  say "$copy" && read -r status outcome drops copy_name changes <&6 || return
  [ "$drops" = - ] || drop "$id"
  [ -z "$copy_name" ] || collect || { [ -s "stop/$key" ] && [ -e "$state/fault" ]; }
}

# Attaches again for as long as it takes. Only the user's word, a cancel or a requeue, gives a task up.
see_through() {
  until [ -n "$link" ] && await_end; do
    hang_up
    if [ -s "stop/$key" ] && [ -e "$state/lost" ]; then abandon && return; fi
    sleep 1
    { connect exec sh "$self" attach "$key" && describe_task; } || hang_up
  done
  hang_up
  # Its disk may be full, and then it must not take the task again.
  if [ "$outcome" = lost ]; then check_in "$worker"; finish_unseen; else finish "$status" "$outcome"; fi
}

# The worker kills the task when it is next heard from. Other runs there must not pass off its files as their own.
abandon() {
  : >"$state/abandoned/$key.$restarts" && { [ ! -d "$folder" ] || echo >"$folder/abandoned-$task.$restarts"; } || return
  [ -z "$copy" ] || { stop_pulling; for file in "$state"/*.sweep; do echo >"${file%.*}.yields"; done; }
  finish - lost
}

# follow KEY WORKER SLOT RESTARTS COPY: takes over from a relay that is gone.
follow() {
  trap : PIPE
  key=$1 slot=$3 restarts=$4 copy=$5 link=''
  open_worker "$2" && split_key "$key" && read_spec && choose_gpu && see_through
}

start_claimed() {
  open_task
  choose_gpu
  if describe_task && echo "$reply" >"$state/folder" && { [ "$reply" = shared ] || push_run; }; then
    if [ -n "$status" ] || [ -s "stop/$key" ]; then hang_up; finish "${status:--}" exited; return; fi
    note_running "$restarts $copy" && journal start "$worker $gpu" &&
      { [ -z "$copy" ] || start_pulling; see_through; return; }
  fi
  # It has not started, so this is no attempt.
  hang_up 'It cannot take a run'
  if [ -s "stop/$key" ]; then finish - cancelled; else put_back && wake; fi
}

# relay WORKER HOST -- COMMAND...: what GNU parallel runs for ssh. It keeps its slot there until the task has ended.
relay() {
  trap : PIPE
  open_worker "$1" && shift 3 && link='' copy='' status=''
  # It tries how many logins a worker takes at once, and would use no more slots. But "connect" spaces them.
  case $* in *simultaneouslogin*) echo simultaneouslogin && return ;; esac
  # GNU parallel does not know of tasks that were there before it.
  until count_free_slots; [ "$free" -gt 0 ]; do [ "$slots" -gt 0 ] && is_alive dispatcher && sleep 0.5 || return 0; done
  count offered/* || return 0
  connect "$@" || { hang_up 'GNU parallel could not start a run on it'; check_in "$worker"; return 0; }
  key=$greeting && count_free_slots
  if claim "offered/$key"; then start_claimed; else hang_up; fi
}
