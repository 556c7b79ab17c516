# The first of three stages, each a sweep. Submit them in turn, without waiting:
#   for stage in pipeline/*.yaml; do jobdeck sweep submit "$stage"; done
name: simulate
parameters:
  sample: [liver, lung, heart, kidney]
resources:
  time: 5m
retry: { on: [timeout, node-failed], time: 2x }
script: |
  # Stands in for an aligner: 2,000 reads of 50 bases for each sample.
  awk -v seed={index} 'BEGIN {
    srand(seed + 1)
    for (read = 0; read < 2000; read++) {
      for (base = 0; base < 50; base++) printf "%s", substr(rand() < 0.4 + seed / 20 ? "GC" : "AT", 1 + int(2 * rand()), 1)
      print ""
    }
  }' > reads.txt
