# Estimates pi by throwing darts at a square and counting those inside its circle.
# More darts give a better estimate. It needs only sh and awk, and runs on any cluster.
name: estimate-pi
script: |
  #!/bin/sh
  awk -v darts={darts} -v seed={seed} 'BEGIN {
    srand(seed)
    pi = atan2(0, -1)
    for (thrown = 1; thrown <= darts; thrown++) {
      x = rand(); y = rand()
      if (x * x + y * y <= 1) inside++
      if (thrown % (darts / 20) == 0) {
        printf "darts=%d estimate=%.6f\n", thrown, 4 * inside / thrown
        fflush()
      }
    }
    error = 4 * inside / darts - pi
    printf "pi=%.6f error=%.6f\n", 4 * inside / darts, error < 0 ? -error : error
  }'
parameters:
  darts: { from: 10000000, to: 40000000, factor: 2 }
  seed: [1, 2]
resources: { time: '00:10:00' }
telemetry: { intervalSeconds: 1 }
