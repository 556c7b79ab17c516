# shellcheck shell=sh disable=SC2154
# sampler.sh FOLDER SECONDS UNTIL NODE [PID [NOW]]
# Appends a job's use of this node to cpu-NODE.csv and gpu-NODE.csv in FOLDER. UNTIL is one of:
#   a number  the pid of the wrapper: until TERM, or the wrapper's end
#   input     until its standard input ends, which is how a wrapper on another node stops it
#   job       until TERM, or until job_lives fails. It has joined a job that was under way.
# The job is what descends from the wrapper, or from a process with the marks in its environment: ranks that the
# scheduler starts, and orphans. What descends from PID is left out.
#
# Lines above this text set the four arguments, cpu_program and gpu_program. The scheduler's then set mark and
# node_mark (NAME=VALUE, or empty), job_lives, and gpus: numbers or UUIDs with commas, empty for none, or "used" where
# nothing allocates them.

proc=${JOBDECK_PROC:-/proc} wrapper='' stopping='' sleeper='' gpu_reader='' watcher=''
export LC_ALL=C proc mark node_mark
# An exported variable of the user's with one of these names would grow too large for any command to start.
unset state next listing
newline='
'
PATH=$PATH:/opt/rocm/bin
{ [ -d "$folder" ] || mkdir -p "$folder"; } && cd "$folder" || exit 0

trap 'stopping=yes' TERM ALRM
trap '' HUP INT QUIT USR1 USR2
case $until in
  input)
    # Steps get TERM when the grace of a preemption starts, and the job goes on.
    trap '' TERM
    exec 3<&0
    (cat <&3 >/dev/null; kill -s ALRM $$) &
    watcher=$!
    ;;
  job) ;;
  *)
    wrapper=$until
    job_lives() { kill -0 "$wrapper"; }
    ;;
esac
exec </dev/null >/dev/null 2>&1 3<&-

if [ -r "$proc/uptime" ]; then
  read_clock() { read -r clock _ <"$proc/uptime"; }
  list_processes() { set -- "$proc"/[0-9]* && IFS=$newline && listing=$* && unset IFS; }
else
  read_clock() { clock=$(date +%s); }
  list_processes() { listing=$(ps -A -o pid= -o ppid= -o time= -o rss= -o vsz=); }
fi

print_state() { printf '%s\n' "$state"; }

# sample_cpu FILE
sample_cpu() {
  read_clock
  # A run that has ended within half a second gives no sample, and is spared the cost of one.
  case $until:$first in [0-9]*:*.??) [ $((1${clock%.*}${clock#*.} - 1${first%.*}${first#*.})) -ge 50 ] || return 0 ;; esac
  list_processes
  next=$(export file="$1" && exec awk -v wrapper="$wrapper" -v sampler=$$ -v peer="$peer" -v started="$started" -v first="$first" \
    -v clock="$clock" "$cpu_program" <<END
$state
$listing
END
  ) && state=$next
}

# A node can have both tools and the driver of only one.
list_gpus() {
  [ "$gpus" != used ] || { echo '#state' && print_state; }
  nvidia_fields=utilization.gpu,utilization.memory,memory.used,memory.free,temperature.gpu,temperature.memory,power.draw
  if command -v nvidia-smi >/dev/null; then
    echo '#cards'
    if [ ! -s "$fields_file" ]; then
      nvidia-smi "--query-gpu=index,uuid,$nvidia_fields" --format=csv,nounits
      status=$?
      # One field that the driver lacks fails the whole query, with the status for a wrong argument.
      [ $status -ne 2 ] || find_fields
    fi
    if [ -s "$fields_file" ] && read -r nvidia_fields <"$fields_file"; then
      nvidia-smi "--query-gpu=$nvidia_fields" --format=csv,nounits
      status=$?
    fi
    case $gpus in
      *MIG-*) echo '#instances' && nvidia-smi -L ;;
      used) echo '#users' && nvidia-smi --query-compute-apps=pid,gpu_uuid --format=csv ;;
    esac
    [ "$status" -ne 0 ] || return 0
  fi
  command -v amd-smi >/dev/null || return 0
  echo '#cards' && amd-smi metric --usage --power --temperature --mem-usage --csv
  [ "$gpus" != used ] || { echo '#users' && amd-smi process --csv; }
}

find_fields() {
  known=index,uuid
  for field in $(echo "$nvidia_fields" | tr , ' '); do
    ! nvidia-smi "--query-gpu=$field" --format=csv >/dev/null || known=$known,$field
  done
  echo "$known" >"$fields_file"
}

# In the background and one at a time, since a driver in trouble can hang a tool beyond any signal.
sample_gpus() {
  [ -n "$gpus" ] && [ -z "$stopping" ] || return 0
  if [ -n "$gpu_reader" ] && kill -0 "$gpu_reader"; then
    [ ! -s "$gpu_file" ] || echo "$(date +%s),,,,,,,," >>"$gpu_file"
    return 0
  fi
  list_gpus | file=$gpu_file used_file=$used_file wanted=$gpus awk -v started="$started" \
    -v first="$first" -v clock="$clock" "$gpu_program" &
  gpu_reader=$!
}

# Prints the pids of what the sampler has started and is still there.
list_offspring() {
  ps -A -o pid= -o ppid= | awk -v sampler=$$ '{ parent[$1] = $2 }
    END { for (pid in parent) { up = pid; for (depth = 0; depth < 9 && (up in parent); depth++) if ((up = parent[up]) == sampler) print pid } }'
}

command -v nvidia-smi || command -v amd-smi || gpus=
cpu_file=cpu-$node.csv gpu_file=gpu-$node.csv fields_file=.fields-$node used_file=.used-$node
[ -z "$gpus" ] || rm -f "$fields_file" "$used_file"
[ -n "$started" ] || started=$(date +%s)
read_clock
first=$clock state="clock $clock"
if [ -z "$wrapper" ]; then
  # What the job has used so far belongs to no sample.
  state='clock 0'
  sample_cpu /dev/null || state="clock $clock"
fi
[ -s "$cpu_file" ] ||
  echo time,cpuPercent,cpuSeconds,rssBytes,virtualBytes,pageFaults,readBytes,writeBytes,cpuFrequency >"$cpu_file"
# A row without values opens each attempt, so that no line is drawn across the wait between two.
echo "$started,,,,,,,," >>"$cpu_file"
[ ! -s "$gpu_file" ] || echo "$started,,,,,,,," >>"$gpu_file"

# No pause is longer than an eighth of the time so far, so that the curve of a short run reaches its end.
pause=1 elapsed=0
while [ -z "$stopping" ] && job_lives; do
  sleep $pause &
  sleeper=$!
  if [ -n "$stopping" ] || ! wait $sleeper; then kill -s KILL $sleeper && wait $sleeper; fi
  # A job that has ended meanwhile would read as using nothing.
  [ -n "$stopping" ] || job_lives || break
  sample_cpu "$cpu_file"
  sample_gpus
  elapsed=$((elapsed + pause))
  pause=$((elapsed < 16 ? 1 : elapsed / 8 < interval ? elapsed / 8 : interval))
done

# shellcheck disable=SC2046
if [ -n "$gpu_reader" ] && kill -0 "$gpu_reader" || { [ -n "$watcher" ] && kill -0 "$watcher"; }; then
  kill -s KILL $(list_offspring)
fi
[ -z "$gpus" ] || rm -f "$fields_file" "$used_file"
exit 0
