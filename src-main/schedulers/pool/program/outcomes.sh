# shellcheck shell=sh disable=SC2154,SC2034
# What becomes of a task that has left "waiting". Its file in "running" holds: SUPERVISOR WORKER SLOT.

# A run that brings its worker down must not bring down all, over and over.
MOST_LOSSES=5

# claim FILE TEXT. On a full disk nothing starts, since nothing could be recorded.
claim() {
  mv "$1" running/ 2>/dev/null || return
  echo "$2" >"running/$key" || { mv "running/$key" "$1" && return 1; }
}

# An outcome waits for room on a full disk, or the task would seem to run for ever.
journal_patiently() { until journal "$@" || [ ! -d "arrays/$id" ]; do sleep 5; done; }

# note_cancel FILE, which was just removed. If the disk is too full to say so, it stays.
note_cancel() {
  journal end '- cancelled' 2>/dev/null && return
  : >"$1"
  echo "job ${id}_$task cannot be cancelled: $PWD cannot be written to. Is the disk full?" >&2
  return 1
}

free_slot() { [ -z "$slot_file" ] || rm -f "$slot_file"; }

put_back() {
  free_slot
  : >"running/$key" && mv "running/$key" waiting/ && wake
}

# finish STATUS VERDICT
finish() {
  verdict=$2
  [ ! -s "stop/$key" ] || { read -r verdict <"stop/$key" && rm -f "stop/$key"; }
  if [ "$verdict" = requeue ]; then
    journal_patiently requeue
    put_back
  elif [ "$verdict" = lost ] && [ "$worker" != "$HEAD_NAME" ] &&
    [ "$(grep -c "^$task end .* lost\$" "arrays/$id/journal")" -lt $((MOST_LOSSES - 1)) ]; then
    # In one write, so that no listing sees it as ended.
    now=$(date +%s)
    printf '%s\n' "$task end $now - lost" "$task requeue $now" >>"arrays/$id/journal"
    put_back
  else
    journal_patiently end "$1 $verdict"
    rm -f ${slot_file:+"$slot_file"} "running/$key"
  fi
}

# For a task whose end nobody saw. If it ran its course, the run's own record says so, and it is not repeated.
finish_unseen() {
  index=$(sed -n "$((task + 1))p" "$folder/runs" 2>/dev/null)
  status=$(awk -F '\t' -v job="${id}_$task" -v restarts="$restarts" '
    $1 == "start" { isLatest = $3 == job && $4 == restarts; status = "" }
    $1 == "end" && isLatest && $5 == "-" && $4 < 128 { status = $4 }
    END { print status }' "$sweep/runs/$index/status.tsv" 2>/dev/null)
  if [ -n "$status" ]; then finish "$status" exited; else finish - lost; fi
}

# supervise KEY SLOT: runs a task on the head.
supervise() {
  key=$1 worker=$HEAD_NAME slot_file=''
  split_key "$key"
  read_spec
  read_workers
  choose_gpu "${2:-1}"
  count_starts
  restarts=$starts
  journal start "$HEAD_NAME $gpu"
  run_task '' ''
  finish "$status" exited
}

# A file is empty for a moment while its task is claimed.
is_unattended() {
  [ -s "$1" ] || { [ -e "$1" ] && ! is_alive dispatcher && sleep 1; } || return
  ! is_alive "$1" && [ -e "$1" ]
}

adopt() {
  is_unattended "running/$key" || return 0
  read -r _ worker slot <"running/$key"
  worker=${worker:-$HEAD_NAME} slot_file=$(grep -lsx "$key" busy/*/*)
  split_key "$key"
  read_spec
  count_starts
  restarts=$((starts - 1))
  case $(grep "^$task " "arrays/$id/journal" | tail -n 1) in
    *' start '*)
      if [ "$worker" = "$HEAD_NAME" ]; then
        kill_orphans
        finish_unseen
      else
        in_background follow "$key" "$worker" "$slot" "$restarts"
        echo "$! $worker $slot" >"running/$key"
      fi
      ;;
    *' end '*) free_slot && rm -f "running/$key" ;;
    *) put_back ;;
  esac
}

# Takes over the tasks whose supervisor is gone, as after a restart of the head.
recover() {
  for file in running/*; do
    key=${file#*/}
    ! is_unattended "$file" || locked recovering adopt
  done
}
