# shellcheck shell=sh disable=SC2154,SC2034
# What the wrapper needs from Slurm to tell which run it is, and to let the run know.

jd_task=${SLURM_ARRAY_TASK_ID:-0} jd_job=$SLURM_JOB_ID
[ -z "${SLURM_ARRAY_JOB_ID-}" ] || jd_job=${SLURM_ARRAY_JOB_ID}_$jd_task
jd_restarts=${SLURM_RESTART_COUNT:-0} jd_node=${SLURMD_NODENAME:-$(hostname)} jd_nodes=
jd_partition=${SLURM_JOB_PARTITION-}

# A job's own cluster needs no name, and with one each command would ask the database first.
jd_exec_slurm() {
  unset SLURM_CLUSTERS
  # shellcheck disable=SC2046
  case $(export -p) in *SQUEUE_* | *SCANCEL_*) unset $(env | sed -nE 's/^((SQUEUE|SCANCEL)_[A-Z0-9_]*)=.*/\1/p') ;; esac
  exec "$@"
}
jd_slurm() (jd_exec_slurm "$@")

[ "${SLURM_JOB_NUM_NODES:-1}" -eq 1 ] || jd_nodes=$(jd_slurm scontrol show hostnames 2>/dev/null | paste -sd, -)

jd_cancel_waiting() { [ -z "${SLURM_ARRAY_JOB_ID-}" ] || jd_slurm scancel --state=PENDING "$SLURM_ARRAY_JOB_ID"; }

# A run sees its sweep as one array, however many it was sent in.
jd_export_variables() {
  export SLURM_SUBMIT_DIR="$jd_run"
  [ -n "${SLURM_ARRAY_JOB_ID-}" ] || return 0
  export SLURM_ARRAY_TASK_ID="$jd_index" SLURM_ARRAY_TASK_COUNT="$jd_run_count" SLURM_ARRAY_TASK_MIN=0 \
    SLURM_ARRAY_TASK_MAX=$((jd_run_count - 1)) SLURM_ARRAY_TASK_STEP=1
  jd_bin=$jd_submission/bin
  if [ ! -x "$jd_bin/scancel" ] || [ "${jd_bin#*:}" != "$jd_bin" ]; then
    # Scratch is often mounted so that nothing on it can be executed.
    jd_bin=$(mktemp -d) && cp "$jd_submission"/bin/* "$jd_bin" && chmod +x "$jd_bin"/* || return 0
  fi
  export JOBDECK_PATH="$jd_bin:" JOBDECK_JOB="$SLURM_JOB_ID $jd_job"
}

jd_export_share() {
  export SLURM_CPUS_PER_TASK="$jd_cpus" SLURM_CPUS_ON_NODE="$jd_cpus" SLURM_JOB_CPUS_PER_NODE="$jd_cpus"
  [ "$jd_megabytes" -eq 0 ] || export SLURM_MEM_PER_NODE="$jd_megabytes"
}
