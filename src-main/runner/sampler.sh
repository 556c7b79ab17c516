#!/bin/sh
# sampler.sh FILE SECONDS WRAPPER_PID NAME=VALUE
# Appends a run's CPU and memory use on this node to a CSV file, until TERM or the wrapper's end.
# The run is what descends from the wrapper, and whatever has NAME=VALUE in its environment: ranks that the
# scheduler starts, and orphans.

file=$1 interval=$2 wrapper=$3 mark=$4
proc=${JOBDECK_PROC:-/proc}
export LC_ALL=C

stopping=
trap 'stopping=yes' TERM
trap '' HUP INT QUIT USR1 USR2

ticks=$(getconf CLK_TCK 2>/dev/null) page=$(getconf PAGESIZE 2>/dev/null)
started=$(date +%s)

if [ -r "$proc/uptime" ]; then
  read_clock() { read -r clock _ <"$proc/uptime"; }
  list_processes() {
    grep -lszxF "$mark" "$proc"/[0-9]*/environ
    cat "$proc"/[0-9]*/stat
  }
else
  read_clock() { clock=$(date +%s); }
  list_processes() { ps -A -o pid= -o ppid= -o time= -o rss= -o vsz=; }
fi

# Appends one row, and prints what the next call has to know: "clock debt pid:parent:seconds:faults ...".
# shellcheck disable=SC2016
program='
function belongs(pid,    depth) {
  for (depth = 0; (pid in parent) && depth < 200; depth++) {
    if (pid == sampler) return 0
    if (pid == wrapper || (pid in marked)) return 1
    pid = parent[pid]
  }
  return 0
}
/\/environ$/ { count = split($0, part, "/"); marked[part[count - 1]] = 1; next }
/\) / {
  # From /proc. Times and faults include those of children that have ended.
  pid = $1; sub(/.*\) /, ""); inherits = 1
  parent[pid] = $2; cpu[pid] = ($12 + $13 + $14 + $15) / ticks; faults[pid] = $10 + $11
  virtual[pid] = $21; resident[pid] = $22 * page
  next
}
NF == 5 && $3 ~ /:/ {
  # From ps, whose time is [[days-]hours:]minutes:seconds.
  count = split($3, part, /[-:]/)
  parent[$1] = $2; resident[$1] = $4 * 1024; virtual[$1] = $5 * 1024
  cpu[$1] = part[count] + part[count - 1] * 60 + part[count - 2] * 3600 + part[count - 3] * 86400
}
END {
  count = split(ENVIRON["state"], item, " ")
  span = clock - item[1]
  if (span < 0.5 || !(wrapper in parent)) exit 1
  for (i = 3; i <= count; i++) {
    split(item[i], part, ":"); oldParent[part[1]] = part[2]; oldCpu[part[1]] = part[3]; oldFaults[part[1]] = part[4]
  }
  for (pid in parent) if (belongs(pid)) member[pid] = 1
  for (pid in member) {
    used += cpu[pid] - ((pid in oldCpu) ? oldCpu[pid] : 0)
    faulted += faults[pid] - ((pid in oldFaults) ? oldFaults[pid] : 0)
    if (pid != wrapper) { rss += resident[pid]; size += virtual[pid] }
    next_state = next_state sprintf(" %s:%s:%.2f:%.0f", pid, parent[pid], cpu[pid], faults[pid])
  }
  # What an ended process had used is now counted in an ancestor, and was reported before.
  if (inherits) for (pid in oldParent) if (!(pid in member)) {
    heir = oldParent[pid]
    for (depth = 0; (heir in oldParent) && !(heir in member) && depth < 200; depth++) heir = oldParent[heir]
    if (heir in member) { used -= oldCpu[pid]; faulted -= oldFaults[pid] }
  }
  # The ancestor may have been read a moment too early. It then shows the time in the next sample.
  debt = used < 0 ? -used : 0
  used -= item[2]
  if (used < 0) used = 0
  memory = rss > 0 ? sprintf("%.0f,%.0f", rss, size) : ","
  printf "%.2f,%.1f,%.2f,%s,%s\n", started + clock - first, 100 * used / span, used, memory, \
    (inherits ? sprintf("%.0f", faulted > 0 ? faulted : 0) : "") >> file
  printf "%s %.2f%s\n", clock, debt, next_state
}'

sample() {
  read_clock
  if next=$(list_processes | state=$state awk -v file="$file" -v wrapper="$wrapper" -v sampler=$$ \
    -v ticks="${ticks:-100}" -v page="${page:-4096}" -v started="$started" -v first="$first" -v clock="$clock" \
    "$program"); then
    state=$next
  fi
}

read_clock
first=$clock state="$clock 0"
[ -s "$file" ] || echo time,cpuPercent,cpuSeconds,rssBytes,virtualBytes,pageFaults >"$file"
# A row without values opens each attempt, so that no line is drawn across the wait between two.
echo "$started,,,,," >>"$file"

# The first samples come sooner, so that a short run has a curve too.
pause=1
while [ -z "$stopping" ] && kill -0 "$wrapper"; do
  sleep $pause &
  wait $! || kill $!
  sample
  pause=$((pause * 2 < interval ? pause * 2 : interval))
done
