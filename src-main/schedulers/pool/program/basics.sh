#!/bin/sh
# shellcheck disable=SC2034,SC2154
# The files of this folder are joined into one program. It runs in the queue's folder on the head, and in a folder of its
# own on each worker (docs/reference/formats.md). A task has a file, and moving that between folders changes its state.

case $0 in */*) cd "${0%/*}" || exit ;; esac
self=${0##*/} HEAD=: setsid=''
# Added to the numbers in a task's key, so that keys sort in order of submission.
KEY_OFFSET=10000000

split_key() { id=$((${1%_*} - KEY_OFFSET)) task=$((${1#*_} - KEY_OFFSET)); }
journal() { echo "$task $1 $(date +%s) $2" >>"arrays/$id/journal"; }
count() { if [ -e "$1" ]; then count=$#; else count=0 && false; fi; }
write_whole() { printf '%s\n' "$2" >"$1.$$" && mv "$1.$$" "$1"; }

read_spec() {
  while IFS='=' read -r field value; do
    case $field in folder | limit | throttle | after | needs) eval "$field=\$value" ;; esac
  done <"arrays/$id/spec" && sweep=${folder%/submissions/*}
}

# is_ours PID [ARGUMENTS], and the same for the process that a file names first. After a restart, an id may be another's.
is_ours() {
  [ -d /proc/self ] || { ps -ww -p "$1" -o command= | grep -q "pool-.*\.sh.$2"; return; }
  grep -aqs "pool-.*\.sh.$2" "/proc/$1/cmdline"
}
is_alive() { { read -r pid _ <"$1"; } 2>/dev/null && is_ours "$pid" "$2"; }

# Starts a function that ends in "exec $setsid …" in a process group of its own, whose id is then in $!. macOS has no setsid.
detach() {
  if command -v setsid >/dev/null; then setsid=setsid; else set -m; fi
  "$@" 4>&- 5>&- 6<&- 7>&- &
  set +m && setsid=''
}
exec_verb() { exec $setsid sh "$self" "$@"; }
in_background() { detach exec_verb "$@" </dev/null >/dev/null 2>&1; }

is_stale() { holder=$(readlink "$1") && ! is_ours "$holder" && [ "$(readlink "$1")" = "$holder" ]; }
without_first() { shift && "$@"; }

# locked LOCK COMMAND... Looking at the link costs no process, so its holder is checked only now and then.
locked() {
  spins=0 misses=0
  until [ ! -L "$1" ] && ln -s $$ "$1" 2>/dev/null; do
    [ -L "$1" ] || [ $((misses += 1)) -lt 50 ] || { echo "cannot write to $PWD" >&2 && return 1; }
    if [ $(((spins += 1) % 20)) -eq 2 ] && is_stale "$1"; then rm -f "$1"; else sleep 0.03; fi
  done
  without_first "$@"
  set -- "$1" $?
  rm -f "$1" && return "$2"
}
