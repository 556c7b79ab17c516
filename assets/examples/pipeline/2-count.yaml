# Each run waits only for the run of "simulate" that has its sample, and reads from that run's folder.
name: count
after: { ids: [simulate], each: [sample] }
parameters:
  sample: [liver, lung, heart, kidney]
resources:
  time: 5m
script: |
  set -e
  awk '{ all += length; gc += gsub(/[GC]/, "") } END { print "gc_share=" gc / all }' {simulate.run_dir}/reads.txt > {output_dir}{sample}.txt
  cat {output_dir}{sample}.txt
