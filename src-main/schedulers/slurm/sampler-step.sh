# shellcheck shell=sh
# sampler_step JOB SAMPLER FOLDER SECONDS UNTIL NODE_TO_SKIP [OPTION...]
# Becomes an srun that runs the sampler on each node of a job, beside whatever the job runs.
sampler_step() {
  job=$1 sampler=$2 folder=$3 interval=$4 until=$5 skipped=$6
  shift 6
  may_overlap || exit

  # A step that names no GPUs gets the job's request per task, and would see one task's. So it asks for them all,
  # by node where it can: a total may be spread otherwise than the job's is.
  shape=$(scontrol --details show job "$job" | awk '
    /^ *NumNodes=/ && !nodes { nodes = substr($1, 10) + 0 }
    /^ *Nodes=.* CPU_IDs=/ {
      each = 0; text = $0; sub(/.* GRES=/, "", text); gsub(/\([^)]*\)/, "", text)
      for (count = split(text, gres, ","); count > 0; count--) if (sub(/^gpu:(.*:)?/, "", gres[count])) each += gres[count]
      hosts = substr($1, 7); if (kinds++ && each != last) uneven = 1; last = each
      if (each && hosts ~ /^[][A-Za-z0-9_.,-]+$/) {
        command = "scontrol show hostnames \"" hosts "\""
        while ((command | getline host) > 0) gpus += each
        close(command)
      }
    }
    END { print nodes + 0, (!gpus ? "" : uneven ? "--gpus=" gpus : "--gres=gpu:" last) }')
  nodes=${shape% *} gpus=${shape#* }
  [ "$nodes" -gt 0 ] || { echo "the controller does not know the nodes of job $job" >&2 && exit 1; }
  [ -z "$gpus" ] || set -- "$@" "$gpus"

  forget_job
  # shellcheck disable=SC2016,SC2086,SC2154
  exec srun "--jobid=$job" $step_options --job-name=jobdeck-sampler "--nodes=$nodes" "--ntasks=$nodes" \
    --ntasks-per-node=1 --kill-on-bad-exit=0 --wait=0 --output=none --error=none "$@" \
    /bin/sh -c '[ "$SLURMD_NODENAME" = "$1" ] || exec sh "$2" "$3" "$4" "$5" "$SLURMD_NODENAME"' \
    sh "$skipped" "$sampler" "$folder" "$interval" "$until"
}
