# shellcheck shell=sh disable=SC2154,SC2034,SC3067
# The pool's machines, and their slots and GPUs.

# Sets $workers and $ssh_config, and for $worker its $slots and $gpu_rule.
read_workers() {
  workers='' ssh_config='' slots=0 gpu_rule=auto
  [ "$worker" != "$HEAD" ] || read -r slots <./slots
  [ ! -f roster ] || while read -r field name rest; do
    case $field in
      config) [ ! -O "$name${rest:+ $rest}" ] || ssh_config=$name${rest:+ $rest} ;;
      head) [ "$worker" != "$HEAD" ] || gpu_rule=$name ;;
      worker) workers="$workers $name" && [ "$name" = "$worker" ] && slots=${rest% *} gpu_rule=${rest#* } ;;
      paused) [ "$name" != "$worker" ] || slots=0 ;;
    esac
  done <roster
}

# Sets $free. A machine that can take no task now has no slots.
count_free_slots() {
  read_workers
  [ ! -e paused ] && { [ "$worker" = "$HEAD" ] || [ -e "workers/$worker/has-$self" ]; } &&
    [ ! -e "workers/$worker/lost" ] && [ ! -e "workers/$worker/fault" ] || slots=0
  count "busy/$worker"/*
  free=$((slots > count ? slots - count : 0))
}

# Sets $gpu for $slot, or empties it where runs see them all. Unasked, the head hands out GPUs only if it has exactly a
# slot for each, since scripts on it may count on seeing several.
choose_gpu() {
  gpu='' && set --
  [ -f "workers/$worker/facts" ] && [ "$gpu_rule" != no ] || return 0
  while read -r field value _; do [ "$field" != gpu ] || set -- "$@" "$value"; done <"workers/$worker/facts"
  [ "$gpu_rule" = yes ] || [ "$slots" -eq $# ] ||
    { [ "$worker" != "$HEAD" ] && [ "$slots" -gt 1 ] && [ "$slots" -lt $# ]; } || return 0
  [ $# -eq 0 ] || { shift $(((slot - 1) % $#)) && gpu=$1; }
}

# A table as CSV, of which the first column is a card's number. The amd-smi of ROCm 7.2.0 prints nothing for "static".
list_gpus() {
  bound=$(command -v timeout) && bound="$bound 6"
  PATH=$PATH:/opt/rocm/bin
  table=$($bound nvidia-smi --query-gpu=index,name --format=csv) && echo "$table" && return
  { $bound amd-smi static --asic --csv | grep -A 999 '^gpu,'; } || $bound amd-smi metric --usage --csv | grep -A 999 '^gpu,'
}

# GPUs are asked for seldom, and a driver that fails does not make them vanish. A login that is given some keeps to those.
describe_machine() {
  printf '%s\n' "host $(uname -n)" "cores $(getconf _NPROCESSORS_ONLN || echo 1)"
  if read -r _ size _ </proc/meminfo; then echo "memory $((size * 1024))"; else echo "memory $(sysctl -n hw.memsize)"; fi
  ! read -r load _ </proc/loadavg || echo "load $load"
  for tool in perl rsync; do command -v $tool >/dev/null || echo "lacks $tool"; done
  [ -n "$(find gpus -mmin -10)" ] || ! cards=$(list_gpus) || write_whole gpus "$cards"
  [ ! -f gpus ] || awk -F ', *' -v only=",${ROCR_VISIBLE_DEVICES-${HIP_VISIBLE_DEVICES-${CUDA_VISIBLE_DEVICES-}}}," '
    NR == 1 { isNamed = $2 ~ /name/ }
    $1 ~ /^[0-9]+$/ && (only !~ /^,[0-9,]+,$/ || index(only, "," $1 ",")) { print "gpu", $1, isNamed ? $2 : "" }' gpus
} 2>/dev/null

describe_head() { write_whole "workers/$HEAD/facts" "$(describe_machine)"; }

print_pool() {
  describe_head
  count waiting/*
  echo "now $(date +%s) $count"
  has_parallel || echo 'no parallel'
  slot=1 && read_workers
  for worker in $HEAD $workers; do read_workers; choose_gpu; [ -z "$gpu" ] || echo "gpus $worker"; done
  grep -s '' /dev/null slots roster ./*.stamp paused parallel-failure running/* \
    workers/*/facts workers/*/heard workers/*/lost workers/*/fault workers/*/folder || :
}
