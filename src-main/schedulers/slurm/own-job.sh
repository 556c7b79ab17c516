#!/bin/sh
# Stands before scancel and scontrol for the runs of a sweep. One task of an array has the array's id as its
# SLURM_JOB_ID, so what a script means for its own job would reach all the others.
for word; do
  shift
  id=${word##*[Jj][Oo][Bb]=}
  id=${id##*[Jj][Oo][Bb][Ii][Dd]=}
  case $id in "$SLURM_JOB_ID" | "${SLURM_ARRAY_JOB_ID-}_${SLURM_ARRAY_TASK_ID-}")
    # A job that a run has submitted inherits the variables.
    [ "$SLURM_JOB_ID" != "${JOBDECK_JOB% *}" ] || word=${word%"$id"}${JOBDECK_JOB#* }
    ;;
  esac
  set -- "$@" "$word"
done
own=${0%/*}:
while [ "${PATH#*"$own"}" != "$PATH" ]; do PATH=${PATH%%"$own"*}${PATH#*"$own"}; done
exec "${0##*/}" "$@"
