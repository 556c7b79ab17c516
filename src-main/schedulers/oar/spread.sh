# shellcheck shell=sh
# spread.sh SAMPLER FOLDER SECONDS NODES NODE_TO_SKIP
# Runs the sampler on a job's other nodes through oarsh, until the standard input that they share ends.

# The user's shell on the node reads the command again.
quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

exec 3<&0
for node in $(echo "$4" | tr , ' '); do
  [ "$node" != "$5" ] || continue
  oarsh "$node" "exec sh $(quoted "$1") $(quoted "$2") $3 input $node" <&3 &
done
wait
