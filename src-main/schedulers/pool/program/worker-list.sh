# shellcheck shell=sh disable=SC2154,SC2034
# The pool's machines: who they are, and their slots and GPUs.

# Sets $workers, $lease and $ssh_config, and for $worker its $slots and $gpu_rule.
read_workers() {
  workers='' lease=30 ssh_config='' slots=0 gpu_rule=auto
  [ "$worker" != "$HEAD_NAME" ] || read -r slots <./slots
  [ -f roster ] || return 0
  while read -r field value; do
    case $field in
      lease) lease=$value ;;
      config) ssh_config=$value ;;
      head) [ "$worker" != "$HEAD_NAME" ] || gpu_rule=$value ;;
      worker)
        workers="$workers ${value%% *}"
        case $value in "$worker "*) gpu_rule=${value##* } value=${value% *} && slots=${value#* } ;; esac
        ;;
    esac
  done <roster
}

# The same, but a worker that can take no task now has no slots.
read_open_slots() {
  read_workers
  [ ! -e paused ] && [ -e "workers/$worker/has-$self" ] && [ ! -e "workers/$worker/lost" ] &&
    [ ! -e "workers/$worker/fault" ] || slots=0
}

# choose_gpu SLOT: sets $gpu, which is empty where runs see them all. Unasked, the head hands out GPUs only if it has
# exactly a slot for each, since scripts on it may count on seeing several.
choose_gpu() {
  gpu='' cards=''
  [ ! -f "workers/$worker/facts" ] || while read -r field value _; do
    [ "$field" != gpu ] || cards="$cards $value"
  done <"workers/$worker/facts"
  wanted=$1
  # shellcheck disable=SC2086
  set -- $cards
  [ $# -gt 0 ] || return 0
  case $gpu_rule in
    no) return 0 ;;
    auto) [ "$slots" -eq $# ] || { [ "$worker" != "$HEAD_NAME" ] && [ "$slots" -gt 1 ] && [ "$slots" -lt $# ]; } || return 0 ;;
  esac
  shift $(((wanted - 1) % $#))
  gpu=$1
}

describe_head() { write_whole "workers/$HEAD_NAME/facts" "$(describe_machine)"; }

# The package moreutils has another program of that name.
has_parallel() {
  found=$(command -v parallel) || return
  { read -r known <parallel-path; } 2>/dev/null && [ "$known" = "$found" ] && return
  parallel --version </dev/null 2>/dev/null | grep -q 'GNU parallel' && echo "$found" >parallel-path
}

print_pool() {
  describe_head
  count waiting/*
  echo "now $(date +%s) $count"
  has_parallel || echo 'no parallel'
  worker=$HEAD_NAME
  read_workers
  for worker in $HEAD_NAME $workers; do
    read_workers
    choose_gpu 1
    [ -z "$gpu" ] || echo "gpus $worker"
  done
  grep -s '' /dev/null slots roster ./*.stamp paused parallel-failure running/* \
    workers/*/facts workers/*/heard workers/*/lost workers/*/fault workers/*/folder
  return 0
}
