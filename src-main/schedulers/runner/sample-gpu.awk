# Reads what nvidia-smi or amd-smi says of the node's GPUs, and appends a row for each that is the job's.
# The sections are #cards (their values), #instances (nvidia-smi -L), #users (the processes on each) and #state
# (the job's processes, from sample-cpu.awk).

function cell(names,    count, name, i, text) {
  count = split(names, name, " ")
  for (i = 1; i <= count; i++) {
    text = (name[i] in column) ? $(column[name[i]]) : ""
    if (text != "" && text !~ /N\/A/) return text
  }
  return ""
}

function figure(names, scale,    text) {
  text = cell(names)
  if (text !~ /^[0-9]/) return ""
  return scale ? sprintf("%.0f", text * scale) : text + 0
}

# Whether a list as in CUDA_VISIBLE_DEVICES names this card: by number, by the start of its UUID, or by a MIG instance.
function isNamed(card, list,    count, word, i) {
  count = split(list, word, ",")
  for (i = 1; i <= count; i++) {
    sub(/^MIG-GPU-/, "GPU-", word[i]); sub(/\/.*/, "", word[i])
    if (word[i] in cardOf) word[i] = cardOf[word[i]]
    if (word[i] == card "" || (word[i] ~ /^GPU-/ && index(uuid[card], word[i]) == 1)) return 1
  }
  return 0
}

# Where nothing allocates GPUs: those that the job's processes name or compute on, now or earlier.
function usedGpus(    i, pid, list, paths, command, line, path, known) {
  path = ENVIRON["used_file"]
  while ((getline line < path) > 0) known = known "," line
  close(path)
  for (pid in member) {
    list = list usedBy[pid]
    paths = paths " " pid "/environ"
  }
  command = "cd \"$proc\" && cat /dev/null" paths " | tr \"\\000\" \"\\n\""
  while ((command | getline line) > 0) if (sub(/^(CUDA|ROCR|HIP)_VISIBLE_DEVICES=/, "", line)) list = list "," line
  close(command)
  for (i = 1; i <= cards; i++) if (isNamed(order[i], list) && !isNamed(order[i], known)) print order[i] >> path
  return list known
}

BEGIN { FS = " *, *"; MIB = 1048576 }

/^#/ { section = $0; next }
section == "#state" { if (split($0, part, " ") && part[1] == "member") member[part[2]] = 1; next }
section == "#instances" {
  id = $0; sub(/.*UUID: /, "", id); sub(/\).*/, "", id)
  if ($0 ~ /^GPU /) host = id
  else cardOf[id] = host
  next
}
{ sub(/\r$/, ""); gsub(/"[^"]*"/, "") }
$1 == "index" || $1 == "pid" || $1 == "gpu" || $2 == "gpu" {
  split("", column)
  for (i = 1; i <= NF; i++) { name = $i; sub(/ .*/, "", name); column[name] = i }
  width = NF
  next
}
NF != width { next }
section == "#users" { usedBy[cell("pid")] = usedBy[cell("pid")] "," cell("gpu_uuid gpu"); next }
cell("index gpu") ~ /^[0-9]+$/ {
  card = cell("index gpu")
  if (!(card in values)) order[++cards] = card
  uuid[card] = cell("uuid")
  values[card] = figure("utilization.gpu gfx_activity gfx_usage") "," figure("utilization.memory umc_activity mem_usage") \
    "," figure("memory.used used_vram", MIB) "," figure("memory.free free_vram", MIB) \
    "," figure("temperature.gpu hotspot edge") "," figure("temperature.memory mem") \
    "," figure("power.draw socket_power current_socket_power average_socket_power")
}

END {
  file = ENVIRON["file"]; wanted = ENVIRON["wanted"]
  time = sprintf("%.2f", started + clock - first)
  # A cgroup shows a job only its own GPUs and numbers them from 0, whatever the scheduler calls them.
  isConfined = wanted ~ /^[0-9,]+$/ && split(wanted, part, ",") == cards
  if (wanted == "used" && cards) wanted = usedGpus()
  for (i = 1; i <= cards; i++) if (isConfined || isNamed(order[i], wanted)) rows = rows time "," order[i] "," values[order[i]] "\n"
  isBegun = (getline line < file) > 0
  close(file)
  if (rows == "" && isBegun) rows = time ",,,,,,,,\n"
  if (rows != "" && !isBegun) rows = "time,gpu,gpuPercent,gpuMemoryBusyPercent,gpuMemoryUsedBytes,gpuMemoryFreeBytes," \
    "gpuCelsius,gpuMemoryCelsius,powerWatts\n" rows
  if (rows != "") printf "%s", rows >> file
}
