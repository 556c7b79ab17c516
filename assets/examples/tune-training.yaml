# Searches for the learning rate, momentum and batch size at which gradient descent fits a line best.
# Hopeless runs are stopped early. It needs only sh and awk, and takes about a minute on this computer.
name: tune-training
script: |
  #!/bin/sh
  awk -v rate={rate} -v momentum={momentum} -v batch={batch} -v schedule={schedule} 'BEGIN {
    srand(1)
    for (epoch = 1; epoch <= 8; epoch++) {
      for (step = 0; step < 320 / batch; step++) {
        for (i = 1; i <= 10; i++) gradient[i] = 0
        for (sample = 0; sample < batch; sample++) {
          error = (rand() - 0.5) / 5
          for (i = 1; i <= 10; i++) error += (weight[i] - 1) * (x[i] = (4 * rand() - 2) / sqrt(i))
          for (i = 1; i <= 10; i++) gradient[i] += error * x[i] / batch
        }
        for (i = 1; i <= 10; i++) {
          velocity[i] = momentum * velocity[i] + gradient[i]
          weight[i] -= velocity[i] * (schedule == "decay" ? rate / epoch : rate)
        }
      }
      loss = 0
      for (i = 1; i <= 10; i++) loss += (weight[i] - 1) ^ 2 / i
      print "epoch=" epoch, "val_loss=" (loss < 1e6 ? loss : "nan")
      fflush()
      system("sleep 0.4")
    }
  }'
parameters:
  rate: { logUniform: [1e-4, 1] }
  momentum: { uniform: [0, 0.95] }
  batch: { integer: [4, 64] }
  schedule: [constant, decay]
objective: { minimize: val_loss }
search: { method: tpe, runs: 30, parallel: 4, seed: 1 }
earlyStop: { method: median, step: epoch, after: 2 }
resources: { time: '00:05:00' }
