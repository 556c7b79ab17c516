# shellcheck shell=sh disable=SC2154,SC2034
# How the head reaches its workers, and when it last heard from them.

# Sockets and pipes go to a private folder on the head's own disk, since not every file system can hold them.
# shellcheck disable=SC3067
has_scratch() { [ -d scratch/ ] && [ -O scratch/ ]; }
make_scratch() { has_scratch || ln -sfn "$(mktemp -d /tmp/jobdeck-pool.XXXXXX)" scratch; }

# Sets what "reach" needs for $worker. Its folder has no colon, which would split a PATH.
locate_worker() {
  has_scratch || locked scratching make_scratch
  read -r pool <id
  case $worker in
    *:*) address=${worker%:*} port=${worker##*:} ;;
    *) address=$worker port='' ;;
  esac
  base=.jobdeck/worker/$pool/$address${port:+_$port} state=workers/$worker
  # shellcheck disable=SC3067
  [ -O "$ssh_config" ] || ssh_config=''
}

# reach CONNECTION COMMAND, in a subshell. Each slot keeps a connection, since sshd allows only ten sessions on one.
reach() {
  exec ssh ${ssh_config:+-F "$ssh_config"} ${port:+-p "$port"} -Tax -o BatchMode=yes -o ClearAllForwardings=yes \
    -o ConnectTimeout=$((lease < 30 ? lease / 3 + 2 : 10)) -o ServerAliveInterval=$((lease < 30 ? lease / 6 + 1 : 5)) \
    -o ServerAliveCountMax=2 -o ControlMaster=auto -o ControlPersist=15 -o ControlPath="scratch/$worker.$1" \
    -- "$address" "$2"
}

# on_worker CONNECTION VERB ARGUMENT..., in a subshell. The words are plain, so any login shell reads them alike.
on_worker() {
  connection=$1
  shift
  reach "$connection" "sh ~/$base/$self $*"
}

# Sending the program each time also shows that the worker can write.
hear_from_worker() {
  reach 0 "sh -c 'mkdir -p ~/$base && cd ~/$base && cat >new.\$\$ && mv new.\$\$ $self && sh $self report'" \
    <"$self" >"$state/reply" 2>"$state/errors" &
  asker=$! waited=0
  # A hung file system stops the worker's answer, and leaves its sshd alive.
  while kill -0 $asker 2>/dev/null && [ $((waited += 1)) -le 150 ]; do sleep 0.1; done
  ! kill $asker 2>/dev/null || echo 'It gave no answer within 15 s' >>"$state/errors"
  if wait $asker && grep -q '^host ' "$state/reply"; then
    mv "$state/reply" "$state/facts" && date +%s >"$state/heard" && : >"$state/has-$self"
    rm -f "$state/lost"
    [ ! -e "$state/fault" ] || find "$state/fault" -mmin +1 -exec rm {} +
  else
    echo >>"$state/errors"
    mv "$state/errors" "$state/lost"
  fi
}

# check_in WORKER [wait]: without "wait", one that is under way is enough.
check_in() {
  worker=$1
  read_workers
  locate_worker
  mkdir -p "$state" "busy/$worker" || return
  if [ -n "$2" ]; then
    locked "$state/checking" hear_from_worker
  else
    ! try_lock "$state/checking" || unlocking "$state/checking" hear_from_worker
  fi
}

# probe_workers FOLDER WORKER...: hears from them now, and finds out whether they see the work folder.
probe_workers() {
  probe=$1/.jobdeck-probe-$$
  mkdir -p "$1" && : >"$probe" || return
  shift
  for worker; do
    in_background probe "$worker" "$probe"
  done
  wait
  rm -f "$probe"
}

probe() {
  check_in "$1" wait
  rm -f "$state/fault"
  [ ! -e "$state/lost" ] || return 0
  printf '%s\n' "$2" | (on_worker 0 see) | tail -n 1 >"$state/folder"
}

# While nothing is dispatched, the workers are heard from only when somebody looks.
refresh_workers() {
  worker=$HEAD_NAME now=$(date +%s) askers=''
  read_workers
  for worker in $workers; do
    heard=0
    [ ! -s "workers/$worker/heard" ] || [ -e "workers/$worker/lost" ] || read -r heard <"workers/$worker/heard"
    [ $((now - heard)) -ge $((lease < 30 ? lease / 3 : 10)) ] || continue
    in_background check-in "$worker"
    askers="$askers $!"
  done
  waited=0
  for asker in $askers; do
    while kill -0 "$asker" 2>/dev/null && [ $((waited += 1)) -le 30 ]; do sleep 0.1; done
  done
}
