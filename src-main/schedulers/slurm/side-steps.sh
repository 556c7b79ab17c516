# shellcheck shell=sh
# For the steps that Jobdeck runs beside those of a job. Call both in a shell that is to become the srun.

# Fails where such a step would harm the job, and else sets step_options.
may_overlap() {
  step_options='--overlap --mem=0 --mpi=none --cpu-bind=none --quiet --export=ALL --chdir=/'
  # Earlier versions count an overlapping step's CPUs, memory and GPUs as taken, and the job's own srun would wait.
  srun --version | awk '{ split($2, part, "."); exit !(part[1] >= 22) }' ||
    { echo 'before Slurm 22.05, a further step would hold up those of the job' >&2 && return 1; }
  case $(scontrol show config | sed -n 's/^SwitchType *= *//p') in
    *slingshot*) step_options="$step_options --network=no_vni" ;;
    *cray*) echo 'this interconnect allows a node only a few steps' >&2 && return 1 ;;
  esac
}

# The variables of the job would shape the step like its own.
forget_job() {
  # shellcheck disable=SC2046
  unset CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES $(env | sed -nE '/^SLURM_(CONF|JWT|SACK)/d; s/^((SLURM|SRUN)_[A-Z0-9_]*)=.*/\1/p')
}
