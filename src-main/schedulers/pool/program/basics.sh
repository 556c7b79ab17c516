#!/bin/sh
# shellcheck disable=SC2034
# The queue of machines that have no scheduler. The files of this folder are joined into one program, which runs in the
# queue's folder on the head, and in a folder of its own on each worker. docs/reference/formats.md describes both.
#
# A task has a file, and moving that from folder to folder is what changes its state. No daemon stays behind: a
# dispatcher lives while there is work, and each running task has a supervisor.

case $0 in */*) cd "${0%/*}" || exit ;; esac
self=${0##*/}
# Added to the numbers in file names, so that they sort in order of submission.
KEY_OFFSET=10000000
# What the head is called among the workers.
HEAD_NAME=:

key_of() { key=$((KEY_OFFSET + ${1%_*}))_$((KEY_OFFSET + ${1#*_})); }
split_key() { id=$((${1%_*} - KEY_OFFSET)) task=$((${1#*_} - KEY_OFFSET)); }
journal() { echo "$task $1 $(date +%s) $2" >>"arrays/$id/journal"; }
count() { if [ -e "$1" ]; then count=$#; else count=0; fi; }
count_starts() { starts=$(grep -c "^$task start " "arrays/$id/journal"); }

read_spec() {
  needs=''
  while IFS='=' read -r field value; do
    case $field in
      folder) folder=$value sweep=${value%/submissions/*} ;;
      limit) limit=$value ;;
      throttle) throttle=$value ;;
      after) after=$value ;;
      needs) needs=$value ;;
    esac
  done <"arrays/$id/spec"
}

# Whether a process is one of ours. After a restart, its id may be another's.
is_ours() {
  if [ -d /proc/self ]; then
    grep -qs 'pool-.*\.sh' "/proc/$1/cmdline"
  else
    ps -p "$1" -o command= | grep -q 'pool-.*\.sh'
  fi
}

# The same for the process that a file names first.
is_alive() { { read -r pid _ <"$1"; } 2>/dev/null && is_ours "$pid"; }

# Starts a command in a process group of its own, whose id is then in $!. macOS has no setsid.
detach() {
  if command -v setsid >/dev/null; then
    setsid "$@" 4>&- 5>&- 6<&- 7>&- &
  else
    set -m
    "$@" 4>&- 5>&- 6<&- 7>&- &
    set +m
  fi
}

in_background() { detach sh "$self" "$@" </dev/null >/dev/null 2>&1; }

# Fails with 1 if another process has the lock, and with 2 if none can be made.
try_lock() {
  ! ln -s $$ "$1" 2>/dev/null || return 0
  if holder=$(readlink "$1"); then
    ! is_ours "$holder" && [ "$(readlink "$1")" = "$holder" ] || return 1
    rm -f "$1"
  fi
  ln -s $$ "$1" 2>/dev/null || { [ -L "$1" ] && return 1; } || return 2
}

# locked LOCK COMMAND...
locked() {
  misses=0 spins=0
  # Looking at the link costs no process, so its holder is checked only now and then.
  until { [ ! -L "$1" ] || [ $(((spins += 1) % 20)) -eq 2 ]; } && try_lock "$1"; do
    [ $? -eq 1 ] || [ $((misses += 1)) -lt 20 ] || { echo "cannot write to $PWD" >&2 && return 1; }
    sleep 0.03
  done
  unlocking "$@"
}

unlocking() {
  without_first "$@"
  set -- "$1" $?
  rm -f "$1"
  return "$2"
}

without_first() { shift && "$@"; }

# write_whole FILE TEXT
write_whole() { printf '%s\n' "$2" >"$1.$$" && mv "$1.$$" "$1"; }

# Prints what this machine has. GPUs are asked for seldom, and a driver that fails does not make them vanish.
describe_machine() {
  echo "host $(uname -n)"
  echo "cores $(getconf _NPROCESSORS_ONLN || echo 1)"
  if [ -r /proc/meminfo ]; then
    read -r _ amount _ </proc/meminfo && echo "memory $((amount * 1024))"
    read -r amount _ </proc/loadavg && echo "load $amount"
  else
    echo "memory $(sysctl -n hw.memsize)"
  fi
  command -v nvidia-smi >/dev/null || return 0
  if [ -z "$(find gpus -mmin -10)" ]; then
    bound=$(command -v timeout)
    ! cards=$(${bound:+"$bound" 4} nvidia-smi --query-gpu=index,name --format=csv) || write_whole gpus "$cards"
  fi
  [ -f gpus ] || return 0
  # A login that is given some of the GPUs keeps to those.
  awk -F ', *' -v only=",${CUDA_VISIBLE_DEVICES-}," \
    '$1 ~ /^[0-9]+$/ && (only !~ /^,[0-9,]+,$/ || index(only, "," $1 ",")) { print "gpu", $1, $2 }' gpus
} 2>/dev/null
