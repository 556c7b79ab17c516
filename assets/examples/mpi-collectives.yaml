# Times MPI's collectives with the Intel MPI Benchmarks, for each process count.
# Each run has its nodes to itself and no sampler beside it, so that nothing disturbs the timing.
name: mpi-collectives
script: |
  #SBATCH --job-name={collective}-{n_procs}
  command -v IMB-MPI1 >/dev/null || { echo 'IMB-MPI1 was not found. Add the set-up line that loads it.' >&2; exit 127; }
  mpirun -np {n_procs} IMB-MPI1 -npmin {n_procs} {collective}
parameters:
  collective:
    - Reduce
    - Reduce_scatter
    - Reduce_scatter_block
    - Allreduce
    - Allgather
    - Allgatherv
    - Scatter
    - Scatterv
    - Gather
    - Gatherv
    - Alltoall
    - Bcast
    - Barrier
  n_procs: { from: 18, to: 72, step: 18 }
resources: { tasks: '{n_procs}', exclusive: true, time: '00:20:00' }
telemetry: false
results: { format: imb }
