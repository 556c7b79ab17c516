# Reads a listing of the node's processes, and appends one row for those of the job.
# Prints what the next call has to know: "clock debt pid:parent:seconds:faults:read:written ...".

function belongs(pid,    depth, found) {
  for (depth = 0; (pid in parent) && depth < 200; depth++) {
    if (pid == sampler || pid == peer) return 0
    if (pid == wrapper || (pid in marked)) found = 1
    pid = parent[pid]
  }
  return found
}

# As Slurm counts them, cached or not: the counters of the block layer miss NFS and Lustre.
function readTraffic(pid,    path, line, word) {
  path = ENVIRON["proc"] "/" pid "/io"
  total[pid, READ] = before[pid, READ]; total[pid, WRITTEN] = before[pid, WRITTEN]
  while ((getline line < path) > 0) {
    split(line, word, " ")
    if (word[1] == "rchar:") { total[pid, READ] = word[2]; hasTraffic = 1 }
    if (word[1] == "wchar:") total[pid, WRITTEN] = word[2]
  }
  close(path)
}

# The mean in MHz of some of the cores that the job has just run on. Virtual machines have only cpuinfo.
function frequency(    core, path, line, word, sum, count) {
  for (core in busy) {
    path = "/sys/devices/system/cpu/cpu" core "/cpufreq/scaling_cur_freq"
    if ((getline line < path) > 0 && line + 0 > 0) { sum += line / 1000; count++ }
    close(path)
    if (count >= 8) break
  }
  path = ENVIRON["proc"] "/cpuinfo"
  if (!count && isBusy) while (count < 8 && (getline line < path) > 0) {
    split(line, word, ":")
    if (line ~ /^processor/) core = word[2] + 0
    if (line ~ /^cpu MHz/ && (core in busy)) { sum += word[2]; count++ }
  }
  return count ? sprintf("%.0f", sum / count) : ""
}

function amount(counter) { return sprintf("%.0f", used[counter] > 0 ? used[counter] : 0) }

# The counters, by their place in the state. On Linux they include the children that have ended.
BEGIN { CPU = 3; FAULTS = 4; READ = 5; WRITTEN = 6 }

/\) / {
  pid = $1; sub(/.*\) /, ""); hasProc = 1
  parent[pid] = $2; stat[pid] = $0
  next
}
/\/environ:[0-9]+$/ {
  count = split($0, part, "[/:]")
  if (part[count] + 0 >= marks) marked[part[count - 2]] = 1
  next
}
NF == 5 && $3 ~ /:/ {
  # From ps, whose time is [[days-]hours:]minutes:seconds.
  count = split($3, part, "[-:]")
  parent[$1] = $2; resident[$1] = $4 * 1024; virtual[$1] = $5 * 1024
  total[$1, CPU] = part[count] + part[count - 1] * 60 + part[count - 2] * 3600 + part[count - 3] * 86400
}

END {
  count = split(ENVIRON["state"], item, " ")
  span = clock - item[1]
  if (span < 0.5 || !(sampler in parent) || (wrapper != "" && !(wrapper in parent))) exit 1
  for (i = 3; i <= count; i++) {
    split(item[i], part, ":"); oldParent[part[1]] = part[2]
    for (counter = CPU; counter <= WRITTEN; counter++) before[part[1], counter] = part[counter]
  }
  for (pid in parent) if (belongs(pid)) member[pid] = 1
  for (pid in member) {
    if (hasProc) {
      split(stat[pid], part, " ")
      total[pid, CPU] = (part[12] + part[13] + part[14] + part[15]) / ticks; total[pid, FAULTS] = part[10] + part[11]
      virtual[pid] = part[21]; resident[pid] = part[22] * page
      if (total[pid, CPU] - before[pid, CPU] > 0.005) { busy[part[37]] = 1; isBusy = 1 }
      readTraffic(pid)
    }
    for (counter = CPU; counter <= WRITTEN; counter++) used[counter] += total[pid, counter] - before[pid, counter]
    if (pid != wrapper) { rss += resident[pid]; size += virtual[pid] }
    nextState = nextState sprintf(" %s:%s:%.2f:%.0f:%.0f:%.0f", pid, parent[pid], total[pid, CPU], total[pid, FAULTS], \
      total[pid, READ], total[pid, WRITTEN])
  }
  # What an ended process had used is now counted in an ancestor, and was reported before.
  if (hasProc) for (pid in oldParent) if (!(pid in member)) {
    heir = oldParent[pid]
    for (depth = 0; (heir in oldParent) && !(heir in member) && depth < 200; depth++) heir = oldParent[heir]
    if (heir in member) for (counter = CPU; counter <= WRITTEN; counter++) used[counter] -= before[pid, counter]
  }
  # The ancestor may have been read a moment too early. It then shows the time in the next sample.
  debt = used[CPU] < 0 ? -used[CPU] : 0
  seconds = used[CPU] - item[2]
  if (seconds < 0) seconds = 0
  # With a wrapper and nothing else, the script has ended. Another node can simply be idle.
  memory = (rss > 0 || wrapper == "") ? sprintf("%.0f,%.0f", rss, size) : ","
  traffic = (hasTraffic || (hasProc && nextState == "")) ? amount(READ) "," amount(WRITTEN) : ","
  row = sprintf("%.2f,%.1f,%.2f,%s,%s,%s,%s", started + clock - first, 100 * seconds / span, seconds, memory, \
    (hasProc ? amount(FAULTS) : ""), traffic, frequency())
  file = ENVIRON["file"]
  print row >> file
  printf "%s %.2f%s\n", clock, debt, nextState
}
