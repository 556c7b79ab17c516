# shellcheck shell=sh disable=SC2154,SC2034
# Running one task on this machine, be it the head or a worker. $name names its file in "stop", and marks its processes.

KILL_WAIT_SECONDS=5

# exec_task JOB_SCRIPT. amd-smi may number the cards otherwise than ROCm does, so the sampler is left to find the one in use.
exec_task() {
  export JOBDECK_POOL_JOB="${id}_$task" JOBDECK_POOL_RESTARTS="$restarts" JOBDECK_POOL_KEY="$name" JOBDECK_POOL_GPU="$gpu" \
    JOBDECK_POOL_PROGRAM="$PWD/$self" JOBDECK_POOL_MARK="$PWD/$name;" JOBDECK_POOL_WORKER="$node"
  if [ -n "$gpu" ] && grep -qs '^gpu,' gpus; then
    unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES && export ROCR_VISIBLE_DEVICES="$gpu" JOBDECK_POOL_GPU=''
  elif [ -n "$gpu" ]; then
    export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES="$gpu"
  fi
  exec $setsid sh "$1"
}

# Sets $strays to the task's processes that have left its group, as those of "setsid" and "timeout" do.
find_strays() {
  marked=$(grep -lsaF "JOBDECK_POOL_MARK=$PWD/$name;" /proc/[0-9]*/environ | cut -d/ -f3 | tr '\n' ' ')
  strays=$(ps -A -o pid= -o ppid= -o pgid= | awk -v group="$group" -v known="$strays $marked" '
    { parent[$1] = $2; if ($3 == group) { member[$1]; ours[$1] } }
    END { for (i = split(known, pids, " "); i > 0; i--) ours[pids[i]]
      do { more = 0; for (pid in parent) if (!(pid in ours) && (parent[pid] in ours)) { ours[pid]; more = 1 } } while (more)
      for (pid in ours) if (!(pid in member)) printf "%s ", pid }')
}

# Succeeds if any of the task's processes was there.
signal_tree() {
  reached=1
  for pid in ${group:+"-$group"} $strays; do ! kill -s "$1" -- "$pid" || reached=0; done 2>/dev/null
  return $reached
}
kill_tree() { find_strays; signal_tree KILL; }
kill_orphans() { group='' strays='' && kill_tree; }

# A task that the head has given up is killed at once, since it may be running elsewhere. A shared folder can bring word
# of that when the link does not.
watch_task() {
  deadline=${limit:+$(($(date +%s) + limit))} waited=0
  trap 'kill -s KILL $!; wait; exit' TERM
  until [ -s "stop/$name" ]; do
    sleep 1 &
    wait $!
    kill -0 $$ || { kill_tree; return; }
    [ -z "$deadline" ] || [ "$(date +%s)" -le "$deadline" ] || echo timeout >"stop/$name"
    [ ! -e "$folder/abandoned-$task.$restarts" ] || echo lost >"stop/$name"
  done
  if ! grep -qx lost "stop/$name" && find_strays && signal_tree TERM; then
    while [ $((waited += 1)) -le $((KILL_WAIT_SECONDS * 10)) ] && signal_tree 0; do sleep 0.1; done
  fi
  kill_tree
}

# run_task JOB_SCRIPT: sets $status. As on a cluster, nothing that the task left in its group outlives it.
run_task() {
  detach exec_task "$1" >>"$folder/task-$task.log" 2>&1
  group=$! strays=''
  watch_task 2>/dev/null &
  wait $group
  status=$?
  [ -s "stop/$name" ] || { kill $!; signal_tree KILL; }
  wait $!
}
