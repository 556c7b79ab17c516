# shellcheck shell=sh disable=SC2154,SC2034
# What Jobdeck asks of the queue, and the program's verbs.

# set_up VERSION: prints the program to use. A queue of an earlier version is left to its own until nothing runs in it.
set_up() {
  if ! grep -qsx "$1" version; then
    # shellcheck disable=SC2010
    if count running/* || is_alive dispatcher dispatch; then ls -t pool-*.sh | grep -vx "$self" | head -n 1 && return; fi
    rm -rf busy workers/*/start-* workers/*/untidy
    mkdir -p arrays waiting held offered running stop "busy/$HEAD" "workers/$HEAD" || return
    [ -s id ] || write_whole id "$(od -An -N4 -tx1 /dev/urandom | tr -d ' \n')" || return
    write_whole version "$1" || return
  fi
  echo "$self"
}

# is_news FILE TIME TEXT: the latest change of a setting stands, whichever computer or process has an older one.
is_news() {
  seen=0 && { [ ! -s "$1.stamp" ] || read -r seen <"$1.stamp"; }
  [ "$2" -gt "$seen" ] || { [ "$2" -eq "$seen" ] && [ "$(cat "$1" 2>/dev/null)" != "$3" ]; }
}
store_news() { ! is_news "$@" || { write_whole "$1.stamp" "$2" && write_whole "$1" "$3"; }; }
apply() { ! is_news "$@" || locked configuring store_news "$@"; }

# configure TIME SLOTS [TIME WORKERS]. Unless it is given slots, a head runs a task per core, or none if it has workers.
configure() {
  [ $# -lt 4 ] || apply roster "$3" "$4" || return
  apply slots "$1" "${2:-$(grep -qs '^worker ' roster && echo 0 || getconf _NPROCESSORS_ONLN || echo 1)}"
}

# submit TASKS NAME=VALUE...
submit() {
  tasks=$1 task=-1 && shift
  count arrays/*
  id=$((count + 1))
  until mkdir arrays/$id 2>/dev/null; do
    [ -d arrays/$id ] || { echo "cannot write to $PWD" >&2 && exit 1; }
    id=$((id + 1))
  done
  : >arrays/$id/journal
  printf '%s\n' "tasks=$tasks" "user=$(id -un)" "submitted=$(date +%s)" "$@" >arrays/$id/spec || exit
  while [ $((task += 1)) -lt "$tasks" ]; do : >waiting/$((KEY_OFFSET + id))_$((KEY_OFFSET + task)); done
  echo $id
  [ ! -e paused ] || echo 'The pool is paused, so these runs wait until it is resumed.' >&2
}

# list MINUTES [ID...]: the named arrays, or those that are unfinished or changed within that time.
list() {
  minutes=$1 && shift
  echo "now $(date +%s) $(uname -n)"
  [ ! -e paused ] || echo paused
  printf '%s\n' held/* running/* stop/* workers/*/lost
  grep -s '' /dev/null workers/*/heard
  if [ $# -gt 0 ]; then printf '%s\n' "$@"; else
    find arrays -name journal -mmin "-$minutes" | cut -d/ -f2
    printf '%s\n' held/* waiting/* offered/* running/* | awk -F '[/_]' -v base="$KEY_OFFSET" 'NF == 3 { print $2 - base }'
  fi | sort -un | sed 's,.*,arrays/&/spec arrays/&/journal,' | xargs grep -s '' /dev/null || :
}

# cancel_file FILE, of a task that has not started. If the disk is too full to say so, it stays.
cancel_file() {
  rm "$1" 2>/dev/null || return
  split_key "${1#*/}" && journal end '- cancelled' 2>/dev/null && return
  : >"$1" && echo "job ${id}_$task cannot be cancelled: $PWD cannot be written to. Is the disk full?" >&2
  exit 1
}

# Cancels the tasks of an array that still wait.
drop() (for file in waiting/$((KEY_OFFSET + $1))_* offered/$((KEY_OFFSET + $1))_*; do cancel_file "$file" || :; done)

# A task may move on while it is looked for, and then it is looked for again.
act() {
  key=$((KEY_OFFSET + ${2%_*}))_$((KEY_OFFSET + ${2#*_})) && split_key "$key"
  for stage in waiting offered held running waiting offered running; do
    [ -e "$stage/$key" ] && case $1:$stage in
      hold:held | release:[!h]* | requeue:[!r]*) ;;
      hold:running) false ;;
      hold:*) mv "$stage/$key" held/ 2>/dev/null ;;
      release:*) mv "held/$key" waiting/ ;;
      cancel:running) echo cancelled >"stop/$key" ;;
      cancel:*) cancel_file "$stage/$key" ;;
      requeue:*) echo requeue >"stop/$key" ;;
    esac && return
  done
  [ "$1" != hold ] || { echo "job $2 no longer waits" >&2 && return 1; }
  [ "$1" != requeue ] || { rm -f "stop/$key" && journal requeue && : >"waiting/$key"; }
}

verb=$1 && shift
case $verb in
  set-up) locked configuring set_up "$1" ;;
  submit) submit "$@" && wake ;;
  list) recover && list "$@" && wake ;;
  pool) recover && refresh_workers && print_pool && wake ;;
  probe-workers) probe_workers "$@" && print_pool ;;
  pause) echo yes >paused ;;
  resume) rm -f paused && wake ;;
  hold | release | cancel | requeue)
    refused=0
    while read -r job; do act "$verb" "$job" || refused=1; done
    wake && exit $refused
    ;;
  # A run calls this one, and on a worker the head is told with the run's end.
  drop) if [ -n "$JOBDECK_POOL_WORKER" ]; then : >"tasks/$JOBDECK_POOL_KEY.drop"; else drop "$1"; fi ;;
  *) "$verb" "$@" ;;
esac
