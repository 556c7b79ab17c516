# shellcheck shell=sh disable=SC2154,SC2034
# What runs on a worker. An attempt's record is tasks/KEY.RESTARTS: its keeper's process id, and then STATUS VERDICT.

# report KEY.RESTARTS=VERDICT...: a task that was given up is gone before the head hears that the worker is back.
report() {
  mkdir -p arrays stop tasks sweeps || exit
  for order; do
    name=${order%=*} && echo "${order#*=}" >"stop/$name" || exit
    [ "${order#*=}" != lost ] || while is_alive "tasks/$name" "keep.$name"; do sleep 0.2; done
  done
  echo && describe_machine
}

# Whether this machine can write to the head's file, whose name is the input.
see() { if IFS= read -r file && [ -w "$file" ]; then printf '\nshared\n'; else printf '\napart\n'; fi; }

# open_record KEY.RESTARTS COPY. COPY is empty in a shared folder, and else INDEX REVISION FILES.
open_record() {
  name=$1 record=tasks/$1 restarts=${1#*.} copy=$2
  split_key "${1%.*}" && read_spec && split_copy
  mirror=$PWD/sweeps/${sweep##*/}
}

# keep KEY.RESTARTS COPY WORKER GPU: runs the task, unless that has been done. It outlives every connection.
keep() {
  open_record "$1" "$2"
  node=$3 gpu=$4 verdict=exited job=$folder/job.sh
  set -C && echo $$ >"$record" && set +C && { [ -z "$copy" ] || adapt_copy; } && [ -f "$job" ] || exit
  run_task "$job"
  [ ! -s "stop/$name" ] || read -r verdict <"stop/$name"
  echo "$status $verdict" >>"$record"
}

has_ended() { { read -r _ && read -r status verdict; } 2>/dev/null <"$record"; }
has_keeper() { is_alive "$record" "keep.$name"; }

# attach KEY: starts the task detached if it has not started, waits for its end, and prints that.
attach() {
  printf '\njobdeck-pool %s\n' "$1"
  split_key "$1" && key=$1 && set --
  while IFS= read -r line && [ -n "$line" ]; do set -- "$@" "$line"; done
  read -r restarts node gpu || exit 0
  [ -f "arrays/$id/spec" ] || { mkdir -p "arrays/$id" && write_whole "arrays/$id/spec" "$(printf '%s\n' "$@")"; } || exit
  read_spec
  if [ -f "$folder/job.sh" ] && [ -w "$folder" ]; then echo shared; else can_hold_copy && echo apart || exit; fi
  read -r copy && open_record "$key.$restarts" "$copy" || exit 0
  in_background keep "$name" "$copy" "$node" "$gpu"
  wait $!
  until has_ended; do
    sleep 1
    has_keeper || has_ended || { kill_orphans; status=- verdict=lost && break; }
  done
  if [ -e "$record.drop" ]; then drops=drop; else drops=-; fi
  if [ -z "$copy" ] || [ ! -d "$mirror/runs/$index" ]; then echo "$status $verdict $drops" && return; fi
  list_changes
  if [ -s "$record.changes" ]; then changes=changes; else changes=''; fi
  read -r copy_name <"$mirror/.copy"
  echo "$status $verdict $drops ${copy_name:-unnamed} $changes" && read -r _ || return
  # In one step, or else the head could take half of it for all.
  mv "$mirror/runs/$index" "$record.old" && rm -rf "$record.old"
}

# tidy NAME...: removes the copies of sweeps but for these, and the records of tasks but for these and the recent ones.
tidy() {
  for mirror in sweeps/*; do case "$* " in *" ${mirror#*/} "*) ;; *) chmod -R u+w "$mirror"; rm -rf "$mirror" ;; esac; done
  find tasks stop -type f -mmin +10 | grep -vF "$(printf '/%s.\n' "$@")" | xargs rm -f
}

# These two run for every task, and need not read the rest of the program.
case $1 in attach | keep) "$@"; exit ;; esac
