# shellcheck shell=sh disable=SC2154,SC2034
# What Jobdeck asks of the queue, and the program's verbs.

# set_up VERSION
set_up() {
  mkdir -p arrays waiting held offered running stop busy "workers/$HEAD_NAME" || return
  [ -s id ] || write_whole id "$(od -An -N4 -tx1 /dev/urandom | tr -d ' \n')" || return
  write_whole version "$1"
}

# is_news FILE TIME TEXT: the latest change of a setting stands, whichever computer or process has an older one.
is_news() {
  seen=0
  [ ! -s "$1.stamp" ] || read -r seen <"$1.stamp"
  [ "$2" -gt "$seen" ] || { [ "$2" -eq "$seen" ] && [ "$(cat "$1" 2>/dev/null)" != "$3" ]; }
}

store_news() { ! is_news "$@" || { write_whole "$1.stamp" "$2" && write_whole "$1" "$3"; }; }
apply() { ! is_news "$@" || locked configuring store_news "$@"; }

# configure TIME SLOTS [TIME WORKERS]. Unless it is given slots, a head runs a task per core, or none if it has workers.
configure() {
  [ $# -lt 4 ] || apply roster "$3" "$4" || return
  slots=$2
  if [ -n "$slots" ]; then :; elif grep -qs '^worker ' roster; then slots=0; else slots=$(getconf _NPROCESSORS_ONLN || echo 1); fi
  apply slots "$1" "$slots"
}

# submit TASKS NAME=VALUE...
submit() {
  tasks=$1
  shift
  count arrays/*
  id=$((count + 1))
  until mkdir arrays/$id 2>/dev/null; do
    [ -d arrays/$id ] || { echo "cannot write to $PWD" >&2 && exit 1; }
    id=$((id + 1))
  done
  : >arrays/$id/journal
  printf '%s\n' "tasks=$tasks" "user=$(id -un)" "submitted=$(date +%s)" "$@" >arrays/$id/spec || exit
  task=0
  while [ $task -lt "$tasks" ]; do
    : >waiting/$((KEY_OFFSET + id))_$((KEY_OFFSET + task))
    task=$((task + 1))
  done
  echo $id
  [ ! -e paused ] || echo 'The pool is paused, so these runs wait until it is resumed.' >&2
}

# list MINUTES [ID...]: the named arrays, or those that are unfinished or changed within that time.
list() {
  minutes=$1
  shift
  recover
  echo "now $(date +%s) $(uname -n)"
  [ ! -e paused ] || echo paused
  printf '%s\n' held/* running/* stop/*
  {
    if [ $# -gt 0 ]; then
      printf '%s\n' "$@"
    else
      find arrays -name journal -mmin "-$minutes" | cut -d/ -f2
      printf '%s\n' held/* waiting/* offered/* running/* | awk -F '[/_]' -v base="$KEY_OFFSET" 'NF == 3 { print $2 - base }'
    fi
  } | sort -un | sed 's,.*,arrays/&/spec arrays/&/journal,' | xargs grep -s '' /dev/null
  return 0
}

# from_waiting COMMAND [FOLDER]: applies mv or rm to the file of a task that has not started.
from_waiting() {
  for stage in waiting offered waiting; do
    [ ! -e "$stage/$key" ] || ! "$1" "$stage/$key" ${2:+"$2"} 2>/dev/null || return 0
  done
  return 1
}

act() {
  key_of "$2"
  split_key "$key"
  case $1 in
    hold) from_waiting mv held/ || [ -e "held/$key" ] || { echo "job $2 no longer waits" >&2 && false; } ;;
    release) [ ! -e "held/$key" ] || mv "held/$key" waiting/ ;;
    cancel)
      if from_waiting rm; then
        note_cancel "waiting/$key"
      elif rm "held/$key" 2>/dev/null; then
        note_cancel "held/$key"
      elif [ -e "running/$key" ]; then
        echo cancelled >"stop/$key"
      fi
      ;;
    requeue)
      if [ -e "running/$key" ]; then
        echo requeue >"stop/$key"
      elif ! is_unfinished "$2"; then
        rm -f "stop/$key" && journal requeue && : >"waiting/$key"
      fi
      ;;
  esac
}

verb=$1
shift
case $verb in
  set-up) locked configuring set_up "$1" ;;
  configure) configure "$@" ;;
  submit) submit "$@" && wake ;;
  list) list "$@" && wake ;;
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
  drop) if [ -n "$JOBDECK_POOL_WORKER" ]; then : >"tasks/$JOBDECK_POOL_KEY.$JOBDECK_POOL_RESTARTS.drop"; else drop "$1"; fi ;;
  dispatch | supervise | take_task | follow | probe | report | see | attend | keep | receive | tidy) "$verb" "$@" ;;
  check-in) check_in "$1" ;;
  tidy-worker) tidy_worker "$@" ;;
  hand-over) hand_over "$@" ;;
esac
