# Counts to 300, and writes each number exactly once however often it is preempted or reaches its time limit.
# Send it to a partition or queue that is preempted. Put your own program in its place, and keep the three steps.
name: checkpointing
script: |
  python3 - <<'PROGRAM'
  import os, signal, sys, time

  # 1. Note the warning, and go on to a point where saving is safe. Under srun, TERM comes first.
  warnings = []
  for warning in (signal.SIGUSR1, signal.SIGTERM):
      signal.signal(warning, lambda number, frame: warnings.append(number))

  # 2. Start from the checkpoint, if an earlier attempt has left one. Drop what was written after it.
  done, size = map(int, open("checkpoint").read().split()) if os.path.exists("checkpoint") else (0, 0)
  numbers = open("numbers.txt", "a")
  numbers.truncate(size)
  print("attempt %s starts at %d" % (os.environ["JOBDECK_ATTEMPT"], done + 1), flush=True)

  while done < {total}:
      time.sleep(0.5)
      done += 1
      print(done, file=numbers, flush=True)
      # 3. Save when warned, and now and then for a stop without warning. The rename makes it all or nothing.
      if warnings or done % 60 == 0:
          with open("checkpoint.new", "w") as checkpoint:
              print(done, numbers.tell(), file=checkpoint)
          os.replace("checkpoint.new", "checkpoint")
          if warnings:
              sys.exit(1)
  print("counted=%d" % done)
  PROGRAM
constants: { total: 300 }
resources: { time: '00:10:00' }
onPreempt: { signal: USR1, requeue: true, maxAttempts: 20, warnSeconds: 60 }
results: { format: keyvalue }
