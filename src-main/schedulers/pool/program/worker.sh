# shellcheck shell=sh disable=SC2154,SC2034
# What runs on a worker. A task has a keeper, which outlives connections, and files tasks/KEY.RESTARTS.*:
#
#   pid     the keeper                  lease   when the task is killed, unless the head is heard from
#   end     STATUS VERDICT              bell    the process that tells the head
#   drop    the rest of its array is to be cancelled
#   copy    INDEX REVISION FILES, if it works in a copy of the sweep. Its time is that of the start.

report() {
  mkdir -p arrays stop tasks sweeps || exit
  echo
  describe_machine
}

# Whether this machine can write to the head's file, whose name is the input.
see() {
  IFS= read -r probe
  if [ -w "$probe" ]; then printf '\nshared\n'; else printf '\napart\n'; fi
}

# open_task KEY RESTARTS
open_task() {
  key=$1 restarts=$2 record=tasks/$1.$2 index='' revision=''
  split_key "$key"
  [ -f "arrays/$id/spec" ] || return 0
  read_spec
  [ ! -s "$record.copy" ] || { read -r index revision files <"$record.copy" && locate_mirror; }
}

# keep KEY RESTARTS WORKER [GPU]
keep() {
  open_task "$1" "$2"
  gpu=$4 verdict=exited
  [ -z "$index" ] || folder=$mirror${folder#"$sweep"}
  run_task "$3" "$record.lease"
  [ ! -s "stop/$key" ] || read -r verdict <"stop/$key"
  echo "$status $verdict" >"$record.end"
  # Any other process that has that id by now ignores this signal.
  read -r pid <"$record.bell" && kill -s URG "$pid"
}

forget_task() {
  rm -f "tasks/$key".* "stop/$key"
  [ -z "$index" ] || rm -rf "$mirror/runs/$index"
}

# An earlier attempt may have been frozen with its machine, or left behind.
clear_earlier_attempts() {
  count "tasks/$key".*
  [ "$count" -gt 0 ] || [ -e "stop/$key" ] || return 0
  for file in "tasks/$key".*.pid; do
    while is_alive "$file"; do echo lost >"stop/$key" && sleep 0.2; done
  done
  kill_orphans
  forget_task
  index=''
}

# The lease counts from the question, so it ends before the head's patience does.
check_with_head() {
  asked=$(date +%s)
  echo alive
  read -r order || exit
  echo $((asked + lease)) >"$record.lease"
  [ "$order" = - ] || echo "$order" >"stop/$key"
}

tell_progress() {
  echo $$ >"$record.bell"
  streamed=''
  until [ -s "$record.end" ] || ! kill -0 "$keeper" 2>/dev/null; do
    sleep 1 >/dev/null &
    # Only here, since the bell would also end a "read".
    trap : URG
    [ -s "$record.end" ] || wait $!
    trap - URG
    kill $! 2>/dev/null
    [ ! -s "$record.end" ] || break
    check_with_head
    [ -z "$index" ] || stream_files
  done
  if [ -s "$record.end" ]; then read -r ending <"$record.end"; else kill_orphans; ending='- lost'; fi
  if [ -e "$record.drop" ]; then ending="$ending drop"; else ending="$ending -"; fi
  echo "end $ending${index:+ $index $revision $(cat "$mirror/.copy")}"
}

start_keeper() {
  echo $(($(date +%s) + lease)) >"$record.lease" || exit
  in_background keep "$key" "$restarts" "$node" "$1"
  keeper=$!
  echo $keeper >"$record.pid"
}

look_for_sweep() {
  [ -f "arrays/$id/spec" ] || { mkdir -p "arrays/$id" && write_whole "arrays/$id/spec" "$spec"; } || exit
  read_spec
  clear_earlier_attempts
  if [ -f "$folder/job.sh" ] && [ -w "$folder" ]; then echo shared; else echo apart; fi
}

# attend KEY RESTARTS WORKER LEASE: serves the task's supervisor on the head.
attend() {
  open_task "$1" "$2"
  node=$3 lease=$4 spec=''
  printf '\njobdeck\n'
  while read -r request detail; do
    case $request in
      spec) spec="$spec$detail
" ;;
      look) look_for_sweep ;;
      mirror) open_mirror "$detail" ;;
      unpacked) adapt_parts "$detail" ;;
      run) start_keeper "$detail" && tell_progress ;;
      follow)
        keeper=''
        ! is_alive "$record.pid" || { keeper=$pid && check_with_head; }
        tell_progress
        ;;
      collected) forget_task && return ;;
    esac
  done
}
