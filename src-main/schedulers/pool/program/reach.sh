# shellcheck shell=sh disable=SC2154,SC2034
# How the head reaches a worker, and what it last heard from it.

CHECK_IN_SECONDS=10 CHECKPOINT_SECONDS=30 TIDY_SECONDS=600

# Sockets and pipes go to a private folder on the head's own disk, since not every file system can hold them.
# shellcheck disable=SC3067
has_scratch() { [ -d scratch/ ] && [ -O scratch/ ]; }
link_scratch() { has_scratch || ln -sfn "$(mktemp -d /tmp/jobdeck-pool.XXXXXX)" scratch; }
make_scratch() { has_scratch || locked scratching link_scratch; }

# open_worker WORKER. Its folder has no colon, which would split a PATH.
open_worker() {
  worker=$1 connection=0 state=workers/$1 address=${1%:*} port=${1#"${1%:*}"}
  read_workers
  make_scratch && read -r pool <id && base=.jobdeck/worker/$pool/$address${port:+_${port#:}}
}

# reach COMMAND, in a subshell. Its words must be plain, so that any login shell reads them alike.
reach() {
  exec ssh ${ssh_config:+-F "$ssh_config"} ${port:+-p "${port#:}"} -Tax -o BatchMode=yes -o ClearAllForwardings=yes \
    -o ConnectTimeout=10 -o ServerAliveInterval=5 -o ServerAliveCountMax=2 \
    -o ControlMaster=auto -o ControlPersist=15 -o ControlPath="scratch/$worker.$connection" -- "$address" "$*"
}
on_worker() { (reach "cd ~/$base && exec sh $self $*"); }

# A login may print anything before the program's first word. What follows that is left in $greeting.
skip_login_output() { while read -r word greeting; do [ "$word" != jobdeck-pool ] || return 0; done; return 1; }

# Sets $orders to the tasks that this worker is to stop, as KEY.RESTARTS=VERDICT.
gather_orders() {
  orders=''
  for file in "$state/abandoned"/*; do [ ! -e "$file" ] || orders="$orders ${file##*/}=lost"; done
  for file in stop/*; do
    { read -r word <"$file" && read -r _ host _ number _ <"running/${file#*/}"; } 2>/dev/null &&
      [ "$host" = "$worker" ] && [ -n "$number" ] && orders="$orders ${file#*/}.$number=$word"
  done
}

# Sending the program each time also shows that the worker can write. A hung file system leaves its sshd alive.
hear_from_worker() {
  gather_orders
  install="mkdir -p ~/$base && cd ~/$base && cat >new.\$\$ && mv new.\$\$ $self"
  reach "sh -c '$install && sh $self report \"\$@\"' sh$orders" <"$self" >"$state/reply" 2>"$state/errors" &
  waited=0
  while kill -0 $! 2>/dev/null && [ $((waited += 1)) -le 200 ]; do sleep 0.1; done
  ! kill $! 2>/dev/null || echo 'It gave no answer within 20 s' >>"$state/errors"
  if wait $! && grep -q '^host ' "$state/reply"; then
    mv "$state/reply" "$state/facts" && write_whole "$state/heard" "$(date +%s)" && : >"$state/has-$self"
    for order in $orders; do [ "${order#*=}" != lost ] || rm -f "$state/abandoned/${order%=*}"; done
    rm -f "$state/lost" && [ -e "$state/fault" ] && find "$state/fault" -mmin +1 -exec rm {} +
  else
    echo >>"$state/errors" && mv "$state/errors" "$state/lost"
    # This wakes the relays, of which one has a task to give up.
    [ -z "$orders" ] || for socket in "scratch/$worker".*; do ssh -F /dev/null -S "$socket" -O exit worker; done
  fi 2>/dev/null
}
ask_worker() { mkdir -p "$state/abandoned" && locked "$state/checking" hear_from_worker; }

# check_in WORKER: one that is under way is enough.
check_in() { open_worker "$1" && { [ ! -L "$state/checking" ] || is_stale "$state/checking"; } && ask_worker; }

is_wanted() { read_workers; case "$workers " in *" $worker "*) ;; *) count "busy/$worker"/* ;; esac; }
# shellcheck disable=SC2046
send_tidy() { [ -e "$state/lost" ] || on_worker tidy - $(cat "busy/$worker"/* "$state"/*.sweep); }

# tend WORKER DISPATCHER: for as long as that lives.
tend() {
  open_worker "$1"
  second=0 logs='' checkpoints=''
  while kill -0 "$2"; do
    is_wanted || { sleep 1 && continue; }
    gather_orders
    if [ $((second % CHECK_IN_SECONDS)) -eq 0 ] || [ -n "$orders" ]; then check_in "$1"; fi
    [ $(((second += 1) % TIDY_SECONDS)) -ne 0 ] || locked "$state/copying" send_tidy
    if [ ! -e "$state/lost" ] && count "$state"/*.live; then
      kill -0 "$logs" || { in_background pull_logs "$1" && logs=$!; }
      [ $((second % CHECKPOINT_SECONDS)) -ne 0 ] || kill -0 "$checkpoints" ||
        { in_background pull_checkpoints "$1" && checkpoints=$!; }
    fi
    sleep 1
  done
  [ $second -eq 0 ] || locked "$state/copying" send_tidy
}

# probe WORKER FILE: hears from it now, and finds out whether it sees the head's file.
probe() {
  open_worker "$1" && ask_worker
  rm -f "$state/fault"
  [ -e "$state/lost" ] || printf '%s\n' "$2" | on_worker see | tail -n 1 >"$state/folder"
}

# probe_workers FOLDER WORKER...
probe_workers() {
  mkdir -p "$1" && file=$1/.jobdeck-probe-$$ && : >"$file" && shift || return
  for worker; do in_background probe "$worker" "$file"; done
  wait
  rm -f "$file"
}

# While nothing is dispatched, the workers are heard from only when somebody looks.
refresh_workers() {
  now=$(date +%s) askers='' waited=0 && read_workers
  for worker in $workers; do
    [ ! -e "workers/$worker/lost" ] && { read -r heard <"workers/$worker/heard"; } 2>/dev/null || heard=0
    [ $((now - heard)) -lt $CHECK_IN_SECONDS ] || { in_background check_in "$worker" && askers="$askers $!"; }
  done
  for asker in $askers; do while kill -0 "$asker" 2>/dev/null && [ $((waited += 1)) -le 30 ]; do sleep 0.1; done; done
}
