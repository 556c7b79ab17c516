# shellcheck shell=sh disable=SC2154,SC2034,SC2030,SC2031
# The head's part where a worker works in a copy (mirror.sh). While it runs, a task has files workers/WORKER/KEY.*.

# rsh WORKER CONNECTION HOST COMMAND...: what rsync runs for ssh, since it cannot bear a login that prints.
rsh() {
  open_worker "$1" && connection=$2 && shift 3
  { (reach "cd ~/$base && echo && echo jobdeck-pool && $*") || [ $? -ne 255 ] || echo 'link broken' >&2; } |
    { skip_login_output && exec cat; }
}

# transfer ARGUMENT... A file that vanishes (24) must not keep the rest back.
transfer() {
  rsync -rlpt --blocking-io -e "sh $self rsh $worker $connection" "$@" 2>"scratch/$$.copying" || [ $? -eq 24 ]
}
note_copy_fault() { grep -qx 'link broken' "scratch/$$.copying" || note_fault "$1" "scratch/$$.copying"; return 1; }

# The wrapper first does here what comes before a start, so that both copies of the run begin alike.
push_run() {
  prepared=$(name=$key && export JOBDECK_PREPARE=yes && exec_task "$folder/job.sh" 2>>"$folder/task-$task.log")
  status=$? run=$sweep/runs/${prepared% *}
  [ -n "$prepared" ] || return 0
  # A retry may work in the snapshot of an earlier one.
  files=$(grep -hos '/revisions/[A-Za-z0-9]*/files' "$run/prologue.sh" "$run/script.sh" | head -n 1)
  status='' copy="$prepared .${files:-/files}" && split_copy
  [ ! -s "$run/status.tsv" ] || echo >"$state/$key.repeats"
  (cd "$run" && find . | sed 's/^./R /') >"$state/$key.copied" && echo "${sweep##*/}" >"$state/$key.sweep" &&
    mkdir -p "$sweep/.copies" || return
  locked "$state/copying" transfer -R --ignore-existing --exclude='/submissions/*/task-*' --out-format='%l %n' \
    --rsync-path="sh $self make_room ${sweep##*/} $index && rsync" "$sweep/./runs/$index" "$sweep/$revision/runs/$index" \
    "$sweep/$files" "$sweep/.${folder#"$sweep"}" "worker:sweeps/${sweep##*/}/" >>"$sweep/.copies/$worker.sent" ||
    note_copy_fault 'Copying a run to it failed'
}

# The worker's record of the run comes back only with its end, which may never be. Until then this line stands for it.
start_pulling() {
  case $revision in .) label=- ;; *) label=${revision##*/} ;; esac
  printf 'start\t%s\t%s\t%s\t%s\t%s\n' "$(date +%s)" "${id}_$task" "$restarts" "$worker" "$label" >>"$run/status.tsv"
  echo "$index" >>"$sweep/changed"
  echo "$index $sweep" >"$state/$key.live"
}
stop_pulling() { rm -f "$state/$key.live" && locked "$state/logs" locked "$state/$key.lock" true; }

append_logs() {
  cut -d ' ' -f 2- "$state"/*.live | sort -u | while IFS= read -r sweep; do
    for file in "$state"/*.live; do
      read -r index own <"$file" && [ "$own" = "$sweep" ] && printf "$index/%s\n" stdout.log stderr.log telemetry
    done | transfer --append --no-implied-dirs --exclude='.*' --files-from=- "worker:sweeps/${sweep##*/}/runs/" "$sweep/runs/"
  done
}
pull_logs() { open_worker "$1" && locked "$state/logs" append_logs; rm -f "scratch/$$".*; }

# pull_run OPTION... Of what is gone there, only what was copied is deleted, and so nothing that the user has put here.
pull_run() {
  # shellcheck disable=SC2094
  grep '^R /' "$state/$key.copied" | transfer "$@" --exclude=/status.tsv --exclude=/script.sh --exclude=/prologue.sh \
    --exclude=/cancelled --exclude=/.open --delete-after --filter='merge -' --filter='P *' --out-format='R /%n' \
    "worker:sweeps/${sweep##*/}/runs/$index/" "$sweep/runs/$index/" >>"$state/$key.copied"
}

pull_checkpoint() {
  read -r index sweep <"$state/$key.live" || return
  pull_run --rsync-path="sh $self list_open ${sweep##*/} $index && rsync" --filter='dir-merge .open' \
    --exclude=/stdout.log --exclude=/stderr.log --exclude=/telemetry --exclude=/.workdir --delay-updates
}
pull_checkpoints() {
  open_worker "$1" && connection=checkpoints
  for file in "$state"/*.live; do key=${file##*/} && key=${key%.*} && locked "$state/$key.lock" pull_checkpoint; done
  rm -f "scratch/$$".*
}

# One at a time for each worker, or else an older state of a file could be placed after a newer one.
pull_shared_files() {
  incoming=$sweep/.incoming-$key && rm -rf "$incoming"
  transfer --chmod=Du+rwx --from0 --files-from=":tasks/$key.$restarts.changes" "worker:sweeps/${sweep##*/}/" \
    "$incoming/" && locked placing place_all . 2>"scratch/$$.copying" && rm -rf "$incoming"
}

# Times cannot tell two versions of one second apart, so checksums do. The record of the run's end comes last, so that
# whoever sees it finds everything else.
collect() {
  split_copy && stop_pulling && run=$sweep/runs/$index
  pull_run --checksum && { [ -z "$changes" ] || locked "$state/sharing" pull_shared_files; } &&
    { [ ! -s "$run/.status" ] || mv -f "$run/.status" "$run/status.tsv"; } && { say collected || :; } ||
    note_copy_fault 'Copying a run back from it failed' || { sleep 3 && false; }
}
