# shellcheck shell=sh disable=SC2154,SC2034
# What becomes of a task that starts. Its file in "running" holds: PROCESS WORKER SLOT, and later RESTARTS [COPY].

# A run that brings its worker down must not bring down all, over and over.
MOST_LOSSES=5

note_running() { echo "$$ $worker $slot $1" >"running/$key"; }
free_slot() { rm -f "busy/$worker/${slot:-0}" "workers/$worker/$key".* "$@"; }
put_back() { free_slot && : >"running/$key" && mv "running/$key" waiting/; }

# claim FILE: takes the task and the lowest free slot. On a full disk nothing starts, since nothing could be recorded.
# Counting afterwards keeps the limit while slots above a lowered one are still in use.
claim() {
  mv "$1" running/ 2>/dev/null || return
  slot=0 && note_running '' && set -C &&
    until [ $((slot += 1)) -gt "$slots" ] || { echo "$key" >"busy/$worker/$slot"; } 2>/dev/null; do :; done
  set +C
  [ $slot -le "$slots" ] || slot=0
  [ $slot -gt 0 ] && count "busy/$worker"/* && [ "$count" -le "$slots" ] && note_running '' || ! put_back
}

open_task() { split_key "$key" && read_spec; restarts=$(grep -c "^$task start " "arrays/$id/journal"); }

# finish STATUS VERDICT [requeue]. It waits for room on a full disk, or the task would seem to run for ever.
finish() {
  verdict=${3:-$2} now=$(date +%s)
  [ ! -s "stop/$key" ] || read -r verdict <"stop/$key"
  # In one write, so that no listing sees a task that goes back as ended.
  case $2:$verdict in
    lost:requeue) lines="$task end $now - lost\n$task requeue $now" ;;
    *:requeue) lines="$task requeue $now" ;;
    *) lines="$task end $now $1 $verdict" ;;
  esac
  until printf '%b\n' "$lines" >>"arrays/$id/journal" || [ ! -d "arrays/$id" ]; do sleep 5; done
  if [ "$verdict" = requeue ]; then rm -f "stop/$key" && put_back && wake; else free_slot "stop/$key" "running/$key"; fi
}

# For a task that died unseen. If it ran its course, the run's own record says so, and it is not repeated.
finish_unseen() {
  status=$(awk -F '\t' -v job="${id}_$task" -v restarts="$restarts" '
    $1 == "start" { isLatest = $3 == job && $4 == restarts; status = "" }
    $1 == "end" && isLatest && $5 == "-" && $4 < 128 { status = $4 }
    END { print status }' "$sweep/runs/$(sed -n "$((task + 1))p" "$folder/runs")/status.tsv")
  [ -z "$status" ] || { finish "$status" exited; return; }
  losses=$(($(grep -c "^$task end .* lost\$" "arrays/$id/journal") + 1))
  if [ "$worker" != "$HEAD" ] && [ $losses -lt $MOST_LOSSES ]; then finish - lost requeue; else finish - lost; fi
} 2>/dev/null

# supervise KEY SLOT GPU: runs a task on the head.
supervise() {
  key=$1 name=$1 slot=$2 gpu=$3 worker=$HEAD node=''
  open_task
  journal start "$HEAD $gpu"
  run_task "$folder/job.sh"
  finish "$status" exited
}

# hand_over VERB ARGUMENT...: to a new process. The file is opened first, so that an early end does not have it made again.
hand_over() { in_background "$@" && echo "$! $worker $slot $restarts $copy" >&4; } 4>"running/$key"

# A file is empty for a moment while it is written.
is_unattended() { [ -e "$1" ] && { [ -s "$1" ] || sleep 1; } && ! is_alive "$1" && [ -e "$1" ]; }

adopt() {
  is_unattended "running/$key" || return 0
  read -r _ worker slot _ copy <"running/$key"
  ! file=$(grep -lsx "$key" busy/*/*) || { file=${file#*/} && worker=${file%/*} slot=${file#*/}; }
  open_task
  worker=${worker:-$HEAD} restarts=$((restarts - 1)) name=$key
  case $worker:$(grep "^$task " "arrays/$id/journal" | tail -n 1) in
    "$HEAD":*' start '*) kill_orphans; finish_unseen ;;
    *' start '*) hand_over follow "$key" "$worker" "$slot" $restarts "$copy" ;;
    *' end '*) free_slot "stop/$key" "running/$key" ;;
    *) put_back ;;
  esac
}

# Takes over the tasks whose process on the head is gone, as after a restart.
recover() { for file in running/*; do key=${file#*/}; ! is_unattended "$file" || locked recovering adopt; done; }
