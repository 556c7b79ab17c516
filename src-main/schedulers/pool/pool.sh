#!/bin/sh
# The queue of a machine that has no scheduler. It runs in the queue's folder:
#
#   slots                    how many tasks may run at once
#   arrays/ID/spec           what was submitted, as NAME=VALUE lines
#   arrays/ID/journal        what happened: TASK EVENT TIME [STATUS VERDICT]
#   waiting/ held/ running/  a file per task; moving it is what changes the task's state
#   stop/                    why a running task is to be stopped
#
# No daemon stays behind. A dispatcher lives while tasks wait, and each running task has a supervisor.

self=$0
# Added to the numbers in file names, so that they sort in order of submission.
BASE=10000000
KILL_WAIT_SECONDS=5

key_of() { key=$((BASE + ${1%_*}))_$((BASE + ${1#*_})); }
split_key() { id=$((${1%_*} - BASE)) task=$((${1#*_} - BASE)); }
journal() { echo "$task $1 $(date +%s) $2" >>"arrays/$id/journal"; }
count() { if [ -e "$1" ]; then count=$#; else count=0; fi; }

read_spec() {
  needs=
  while IFS='=' read -r field value; do
    case $field in
      folder) folder=$value ;;
      limit) limit=$value ;;
      throttle) throttle=$value ;;
      after) after=$value ;;
      needs) needs=$value ;;
    esac
  done <"arrays/$id/spec"
}

# Whether the process named in a file is one of ours. After a restart, its id may be another's.
is_alive() {
  { read -r pid <"$1"; } 2>/dev/null || return
  if [ -d /proc/self ]; then
    grep -qs 'pool-.*\.sh' "/proc/$pid/cmdline"
  else
    ps -p "$pid" -o command= | grep -q 'pool-.*\.sh'
  fi
}

# Starts a command in a process group of its own, whose id is then in $!. macOS has no setsid.
detach() {
  if command -v setsid >/dev/null; then
    setsid "$@" &
  else
    set -m
    "$@" &
    set +m
  fi
}

# --- A running task --------------------------------------------------------------------------------------------------

end_group() {
  kill -s TERM -- "-$group" || return
  waited=0
  while [ $waited -lt $((KILL_WAIT_SECONDS * 10)) ] && kill -s 0 -- "-$group"; do
    sleep 0.1
    waited=$((waited + 1))
  done
  kill -s KILL -- "-$group"
}

watch_task() {
  deadline=$(($(date +%s) + ${limit:-0}))
  until [ -e "stop/$key" ]; do
    sleep 1
    [ -z "$limit" ] || [ "$(date +%s)" -le $deadline ] || echo timeout >"stop/$key"
  done
  end_group
}

# finish STATUS VERDICT
finish() {
  verdict=$2
  [ ! -e "stop/$key" ] || read -r verdict <"stop/$key"
  rm -f "stop/$key"
  if [ "$verdict" = requeue ]; then
    journal requeue
    rm -f "running/$key" && : >"waiting/$key" && wake
  else
    journal end "$1 $verdict"
    rm -f "running/$key"
  fi
}

supervise() {
  key=$1
  split_key "$key"
  read_spec
  restarts=$(grep -c "^$task start " "arrays/$id/journal")
  journal start
  detach env JOBDECK_POOL_JOB="${id}_$task" JOBDECK_POOL_RESTARTS="$restarts" JOBDECK_POOL_KEY="$key" \
    JOBDECK_POOL_PROGRAM="$PWD/${self##*/}" \
    sh "$folder/job.sh" >>"$folder/task-$task.log" 2>&1
  group=$!
  watch_task &
  watcher=$!
  wait $group
  status=$?
  kill $watcher
  # As on a cluster, nothing that the task left behind outlives it.
  if [ -e "stop/$key" ]; then end_group; else kill -s KILL -- "-$group"; fi
  finish $status exited
}

# --- The dispatcher --------------------------------------------------------------------------------------------------

# has_completed ARRAY[_TASK], once it has ended.
has_completed() {
  case $1 in *_*) only=${1#*_} ;; *) only= ;; esac
  awk -v only="$only" '$2 == "end" && (only == "" || $1 == only) { bad[$1] = $4 != 0 || $5 != "exited" }
    END { for (task in bad) if (bad[task]) exit 1 }' "arrays/${1%_*}/journal"
}

# Cancels the tasks of an array that still wait.
drop() {
  for file in waiting/$((BASE + $1))_*; do
    split_key "${file#*/}"
    ! rm "$file" 2>/dev/null || journal end '- cancelled'
  done
}

# Sets $room to how many more tasks of the array may start.
find_room() {
  room=0
  read_spec || return
  for earlier in $after; do
    case $earlier in *_*) own=$((BASE + ${earlier#*_})) ;; *) own='*' ;; esac
    # shellcheck disable=SC2231
    for file in waiting/$((BASE + ${earlier%_*}))_$own held/$((BASE + ${earlier%_*}))_$own running/$((BASE + ${earlier%_*}))_$own; do
      [ ! -e "$file" ] || return
    done
  done
  for earlier in $needs; do
    has_completed "$earlier" || { drop $id && return; }
  done
  count running/$((BASE + id))_*
  room=$((${throttle:-$BASE} - count))
}

start_tasks() {
  read -r capacity <slots
  count running/*
  free=$((${capacity:-0} - count)) array=
  [ $free -gt 0 ] || return
  for waiting in waiting/*; do
    [ $free -gt 0 ] && [ -e "$waiting" ] || return
    key=${waiting#*/}
    split_key "$key"
    [ $id = "$array" ] || find_room
    array=$id
    if [ "$room" -gt 0 ] && mv "$waiting" running/; then
      # The file is opened first, so that a task that ends at once does not have it made again.
      { detach sh "$self" supervise "$key" 4>&- && echo $! >&4; } 4>"running/$key"
      free=$((free - 1)) room=$((room - 1)) idle=0
    fi
  done
}

has_work() {
  read -r capacity <slots
  count waiting/*
  [ "$count" -gt 0 ] && [ "${capacity:-1}" -gt 0 ]
}

dispatch() {
  while has_work && (set -C && echo $$ >dispatcher); do
    idle=0
    while read -r owner <dispatcher && [ "$owner" = $$ ]; do
      start_tasks
      # Giving up the claim comes before the last look, so that no submission slips between the two.
      has_work || { rm -f dispatcher && break; }
      idle=$((idle + 1))
      if [ $idle -lt 100 ]; then sleep 0.05; else sleep 0.5; fi
    done
  done
}

wake() {
  has_work || return 0
  ! is_alive dispatcher || return 0
  [ ! -s dispatcher ] || rm -f dispatcher
  detach sh "$self" dispatch </dev/null >/dev/null 2>&1
}

# Ends the tasks whose supervisor is gone, as after a restart of the machine.
recover() {
  for file in running/*; do
    [ -e "$file" ] || continue
    if [ -s "$file" ]; then is_alive "$file"; else is_alive dispatcher || is_alive "$file"; fi && continue
    [ -e "$file" ] || continue
    key=${file#*/}
    split_key "$key"
    finish - lost
  done
}

# --- Commands --------------------------------------------------------------------------------------------------------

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
    : >waiting/$((BASE + id))_$((BASE + task))
    task=$((task + 1))
  done
  echo $id
}

# list MINUTES [ID...]: the named arrays, or those that are unfinished or changed within that time.
list() {
  minutes=$1
  shift
  recover
  echo "now $(date +%s) $(cat slots) $(uname -n)"
  printf '%s\n' held/* waiting/* running/* stop/*
  {
    if [ $# -gt 0 ]; then
      printf '%s\n' "$@"
    else
      find arrays -name journal -mmin "-$minutes" | cut -d/ -f2
      printf '%s\n' held/* waiting/* running/* | awk -F '[/_]' -v base=$BASE 'NF == 3 { print $2 - base }'
    fi
  } | sort -un | sed 's,.*,arrays/&/spec arrays/&/journal,' | xargs grep -s '' /dev/null
  return 0
}

act() {
  key_of "$2"
  split_key "$key"
  case $1 in
    hold) mv "waiting/$key" held/ || echo "job $2 no longer waits" >&2 ;;
    release) mv "held/$key" waiting/ ;;
    cancel)
      if rm "waiting/$key" 2>/dev/null || rm "held/$key" 2>/dev/null; then
        journal end '- cancelled'
      elif [ -e "running/$key" ]; then
        echo cancelled >"stop/$key"
      fi
      ;;
    requeue)
      if [ -e "running/$key" ]; then
        echo requeue >"stop/$key"
      else
        rm -f "stop/$key" && journal requeue && : >"waiting/$key"
      fi
      ;;
  esac
}

verb=$1
shift
case $verb in
  dispatch) dispatch ;;
  supervise) supervise "$1" ;;
  drop) drop "$1" ;;
  submit) submit "$@" && wake ;;
  list) list "$@" && wake ;;
  *)
    while read -r job; do act "$verb" "$job"; done
    wake
    ;;
esac
