# shellcheck shell=sh disable=SC2154,SC2034
# Running one task on this machine, be it the head or a worker.

KILL_WAIT_SECONDS=5

# with_task [LAUNCHER]: runs the task's job.sh. The mark is what its processes are known by.
with_task() {
  "$@" env JOBDECK_POOL_JOB="${id}_$task" JOBDECK_POOL_RESTARTS="$restarts" JOBDECK_POOL_KEY="$key" \
    JOBDECK_POOL_PROGRAM="$PWD/$self" JOBDECK_POOL_MARK="$PWD/$key;" JOBDECK_POOL_WORKER="$node" JOBDECK_POOL_GPU="$gpu" \
    ${gpu:+CUDA_DEVICE_ORDER=PCI_BUS_ID} ${gpu:+"CUDA_VISIBLE_DEVICES=$gpu"} sh "$folder/job.sh"
}

# Sets $strays to the task's processes that have left its group, as those of "setsid" and "timeout" do.
find_strays() {
  marked=$(grep -lsaF "JOBDECK_POOL_MARK=$PWD/$key;" /proc/[0-9]*/environ | cut -d/ -f3 | tr '\n' ' ')
  strays=$(ps -A -o pid= -o ppid= -o pgid= | awk -v group="$group" -v known="$strays $marked" '
    { parent[$1] = $2; if ($3 == group) { member[$1]; ours[$1] } }
    END {
      for (i = split(known, pids, " "); i > 0; i--) ours[pids[i]]
      do { more = 0; for (pid in parent) if (!(pid in ours) && (parent[pid] in ours)) { ours[pid]; more = 1 } } while (more)
      for (pid in ours) if (!(pid in member)) printf "%s ", pid
    }')
}

# Succeeds if any of the task's processes was there.
signal_tree() {
  reached=1
  for pid in ${group:+"-$group"} $strays; do ! kill -s "$1" -- "$pid" || reached=0; done
  return $reached
} 2>/dev/null

kill_tree() {
  find_strays
  signal_tree KILL
}

# Ends what is left of a task whose supervisor is gone.
kill_orphans() {
  group='' strays=''
  kill_tree
}

end_tree() {
  find_strays
  signal_tree TERM || return
  waited=0
  while [ $((waited += 1)) -le $((KILL_WAIT_SECONDS * 10)) ] && signal_tree 0; do sleep 0.1; done
  kill_tree
}

# On a worker, a task whose lease has run out is killed at once, since the head is about to start it elsewhere.
watch_task() {
  deadline=${limit:+$(($(date +%s) + limit))} strays=''
  until [ -s "stop/$key" ]; do
    sleep 1
    kill -0 $$ || { kill_tree; return; }
    [ -n "$limit$lease_file" ] || continue
    now=$(date +%s)
    [ "$now" -le "${deadline:-$now}" ] || echo timeout >"stop/$key"
    [ -z "$lease_file" ] || ! read -r expiry <"$lease_file" || [ "$now" -le "$expiry" ] || echo lost >"stop/$key"
  done
  read -r verdict <"stop/$key"
  if [ "$verdict" = lost ]; then kill_tree; else end_tree; fi
}

# run_task NODE LEASE_FILE, both empty on the head. Sets $status.
run_task() {
  node=$1 lease_file=$2
  with_task detach >>"$folder/task-$task.log" 2>&1
  group=$!
  watch_task &
  watcher=$!
  wait $group
  status=$?
  if [ -s "stop/$key" ]; then
    wait $watcher
  else
    # As on a cluster, nothing that the task left in its group outlives it.
    kill $watcher
    kill -s KILL -- "-$group"
  fi
}
