# Reads the last state and a listing of the node's processes, appends one row for those of the job, and prints the next
# state. Its lines are "clock TIME ROUND CREDIT SHARED", "debt SECONDS FAULTS READ WRITTEN",
# "other PID" and "member PID PARENT SECONDS FAULTS READ WRITTEN BORN NOT_OWN FORKED".

# Whether the process is there. Its name can hold blanks, brackets and line breaks.
function load(pid,    path, line, text, field) {
  if (!hasProc || (pid in loaded)) return pid in parent
  loaded[pid] = 1; path = proc "/" pid "/stat"
  while ((getline line < path) > 0) text = line
  close(path)
  if (!sub(/.*\) /, "", text) || split(text, field, " ") < 37) return 0
  parent[pid] = field[2]; born[pid] = field[20]; virtual[pid] = field[21]; resident[pid] = field[22] * page
  total[pid, CPU] = (field[12] + field[13] + field[14] + field[15]) / ticks; total[pid, FAULTS] = field[10] + field[11]
  coreOf[pid] = field[37]; isForked[pid] = int(field[7] / 64) % 2
  return 1
}

# 1 for the job's, -1 for the sampler's, and 0 for any other.
function ownerOf(pid,    depth, found) {
  for (depth = 0; pid + 0 > 0 && depth < 200 && load(pid); depth++) {
    if (pid == sampler || pid == peer) return -1
    if (hasProc && (pid in oldParent) && oldBorn[pid] == born[pid]) return 1
    if (pid == wrapper || (pid in marked)) found = 1
    pid = parent[pid]
  }
  return found + 0
}

# Not every awk can read the NUL bytes of an environment.
function findMarked(paths,    command, line, word) {
  command = "cd \"$proc\" && exec grep -cszxF -e \"$mark\" -e \"${node_mark:-$mark}\" /dev/null" paths
  while ((command | getline line) > 0)
    if (split(line, word, "[/:]") == 3 && word[3] + 0 >= (ENVIRON["node_mark"] == "" ? 1 : 2)) marked[word[1]] = 1
  close(command)
}

# A large node has thousands of processes. Those that were not the job's are looked at again only in rotation, in case
# one has taken on the marks or its number was reused. One that has just appeared may be a rank before its exec.
function findMembers(    pid, paths, owner, doubtful) {
  for (pid in listed) {
    if ((pid in other) && pid % ROUNDS != round % ROUNDS) settled[pid] = 1
    else if ((owner = ownerOf(pid)) > 0) member[pid] = 1
    else if (owner == 0 && (pid in parent)) {
      doubtful[pid] = 1
      if (hasProc && virtual[pid] > 0) paths = paths " " pid "/environ"
      if (length(paths) > 50000) { findMarked(paths); paths = "" }
    }
  }
  if (paths != "") findMarked(paths)
  for (pid in doubtful) {
    if (ownerOf(pid) > 0) member[pid] = 1
    else if (hasProc && ((pid in other) || born[pid] / ticks < (since ? since : clock) - 1)) settled[pid] = 1
  }
}

# As Slurm counts them, cached or not: the counters of the block layer miss NFS and Lustre.
function readTraffic(pid,    path, line, word) {
  path = proc "/" pid "/io"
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
  path = proc "/cpuinfo"
  if (!count && isBusy) while (count < 8 && (getline line < path) > 0) {
    split(line, word, ":")
    if (line ~ /^processor/) core = word[2] + 0
    if (line ~ /^cpu MHz/ && (core in busy)) { sum += word[2]; count++ }
  }
  return count ? sprintf("%.0f", sum / count) : ""
}

# Notes how much of a process's resident memory is not its own alone, and gives its share of that, or -1.
function readShare(pid,    path, line, word, lines, pss, own) {
  path = proc "/" pid "/smaps_rollup"
  # Before Linux 4.14 there is only a report for each mapping.
  if ((getline line < path) < 0) path = proc "/" pid "/smaps"
  while ((getline line < path) > 0) {
    lines++
    if (line ~ /^Pss:/) { split(line, word, " "); pss += word[2] * 1024 }
    else if (line ~ /^Private_(Clean|Dirty):/) { split(line, word, " "); own += word[2] * 1024 }
  }
  close(path)
  credit -= resident[pid] + lines * LINE_BYTES
  if (!pss) return -1
  notOwn[pid] = resident[pid] - own
  return pss - own
}

# The job's memory, with a page that its processes share counted once. To tell that, the kernel visits every page, so it
# is asked only as often as the sampler can afford. In between, what a process gains or loses counts as its own, and one
# that has just been forked has nothing yet.
function memoryInUse(    pid, isAsked, share, own, most) {
  credit += CREDIT_PER_SECOND * (since ? span : 0)
  if (credit > MOST_CREDIT) credit = MOST_CREDIT
  isAsked = hasProc && credit > 0
  if (isAsked) shared = 0
  for (pid in member) if (pid != wrapper) {
    if (oldBorn[pid] + 0 != born[pid] + 0 || wasForked[pid] + 0 != isForked[pid] + 0) notOwn[pid] = isForked[pid] ? resident[pid] : 0
    if (isAsked && (share = readShare(pid)) > 0) shared += share
    if (resident[pid] > notOwn[pid]) own += resident[pid] - notOwn[pid]
    most += resident[pid]
  }
  return own + shared < most ? own + shared : most
}

# One that has ended while the others were read may already be counted in its parent.
function dropEnded(    pid, path, line, ended) {
  for (pid in member) {
    path = proc "/" pid "/stat"
    if ((getline line < path) <= 0) ended[pid] = 1
    close(path)
  }
  for (pid in ended) delete member[pid]
}

function amount(counter) { return used[counter] > oldDebt[counter] + 0 ? used[counter] - oldDebt[counter] : 0 }
function debt(counter) { return used[counter] < 0 ? -used[counter] : 0 }

# The counters, by their index in the state. On Linux they include the children that have ended.
BEGIN { CPU = 4; FAULTS = 5; READ = 6; WRITTEN = 7; ROUNDS = 16; proc = ENVIRON["proc"] }
# Linux counts a hundred ticks a second for programs, whatever its own clock does.
BEGIN { ticks = 100; while (!page && (getline < "/proc/self/smaps") > 0) if ($1 == "KernelPageSize:") page = $2 * 1024; if (!page) page = 4096 }
# The cost of asking, in bytes of resident memory. BusyBox may be built without powers.
BEGIN { CREDIT_PER_SECOND = 128 * 1048576; credit = MOST_CREDIT = 64 * CREDIT_PER_SECOND; LINE_BYTES = 65536 }

/^\// { hasProc = 1; listed[substr($0, length(proc) + 2)] = 1; next }
$1 == "other" { other[$2] = 1; next }
$1 == "clock" { since = $2; round = $3 + 1; if (NF > 3) { credit = $4; shared = $5 }; next }
$1 == "debt" { for (counter = CPU; counter <= WRITTEN; counter++) oldDebt[counter] = $(counter - 2); next }
$1 == "member" {
  oldParent[$2] = $3; oldBorn[$2] = $8; notOwn[$2] = $9; wasForked[$2] = $10
  for (counter = CPU; counter <= WRITTEN; counter++) before[$2, counter] = $counter
  next
}
NF == 5 && $3 ~ /:/ {
  # From ps, whose time is [[days-]hours:]minutes:seconds.
  count = split($3, part, "[-:]")
  listed[$1] = 1; parent[$1] = $2; resident[$1] = $4 * 1024; virtual[$1] = $5 * 1024
  total[$1, CPU] = part[count] + part[count - 1] * 60 + part[count - 2] * 3600 + part[count - 3] * 86400
}

END {
  span = clock - since
  if (span < 0.5 || !load(sampler) || (wrapper != "" && !load(wrapper))) exit 1
  findMembers()
  rss = memoryInUse()
  if (hasProc) {
    for (pid in member) readTraffic(pid)
    dropEnded()
  }
  for (pid in member) {
    members++
    if (hasProc && total[pid, CPU] - before[pid, CPU] > 0.005) { busy[coreOf[pid]] = 1; isBusy = 1 }
    for (counter = CPU; counter <= WRITTEN; counter++) used[counter] += total[pid, counter] - before[pid, counter]
    if (pid != wrapper) size += virtual[pid]
    printf "member %s %s %.2f %.0f %.0f %.0f %.0f %.0f %d\n", pid, parent[pid], total[pid, CPU], total[pid, FAULTS], \
      total[pid, READ], total[pid, WRITTEN], born[pid], notOwn[pid], isForked[pid]
  }
  # What an ended process had used is now counted in an ancestor, and was reported before.
  if (hasProc) for (pid in oldParent) if (!(pid in member)) {
    heir = oldParent[pid]
    for (depth = 0; (heir in oldParent) && !(heir in member) && depth < 200; depth++) heir = oldParent[heir]
    if (heir in member) for (counter = CPU; counter <= WRITTEN; counter++) used[counter] -= before[pid, counter]
  }
  # The ancestor may have been read a moment too early. It then shows the amount in the next sample.
  printf "debt %.2f %.0f %.0f %.0f\n", debt(CPU), debt(FAULTS), debt(READ), debt(WRITTEN)
  seconds = amount(CPU)
  # With a wrapper and nothing else, the script has ended. Another node can simply be idle.
  memory = (rss > 0 || wrapper == "") ? sprintf("%.0f,%.0f", rss, size) : ","
  traffic = (hasTraffic || (hasProc && !members)) ? sprintf("%.0f,%.0f", amount(READ), amount(WRITTEN)) : ","
  row = sprintf("%.2f,%.1f,%.2f,%s,%s,%s,%s", started + clock - first, 100 * seconds / span, seconds, memory, \
    (hasProc ? sprintf("%.0f", amount(FAULTS)) : ""), traffic, frequency())
  file = ENVIRON["file"]
  print row >> file
  printf "clock %s %d %.0f %.0f\n", clock, round, credit, shared
  for (pid in settled) print "other", pid
}
