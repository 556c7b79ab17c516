# shellcheck shell=sh disable=SC2154,SC2034
# The head's part where a worker does not see the sweep's folder, and works in a copy (mirror.sh).

MOST_BYTES_AT_ONCE=4000000

pack() { COPYFILE_DISABLE=1 tar -cf - "$@"; }

hear_of_copy() { hear || { wait "$link"; note_fault $? 'It cannot hold a copy of the sweep'; }; }

send_parts() {
  : >"$state/untidy"
  say "mirror $index $revision $files"
  hear_of_copy || return
  # shellcheck disable=SC2086
  (cd "$sweep" && pack $detail) | (on_worker "$slot" receive "${sweep##*/}") >/dev/null 2>"scratch/$$.copying" ||
    note_fault $? 'Copying a run to it failed' || return
  say "unpacked $detail"
  hear_of_copy
}

# The wrapper first does here what comes before a start, so that both copies of the run begin alike.
send_run() {
  prepared=$(node='' && export JOBDECK_PREPARE=yes && with_task 2>>"$folder/task-$task.log")
  status=$?
  [ -n "$prepared" ] || return 0
  index=${prepared% *} revision=${prepared#* } status=''
  # A retry may work in the snapshot of an earlier one.
  files=$(grep -hos '/revisions/[A-Za-z0-9]*/files' "$sweep/runs/$index/prologue.sh" "$sweep/runs/$index/script.sh" | head -n 1)
  files=.${files:-/files}
  locked "$state/copying" send_parts
}

# A worker can be lost before it has sent the record of a start, and the next attempt would then pass for this one. So
# the head keeps the line that the wrapper is about to write, after the run's index.
keep_start() {
  case $revision in .) label=- ;; *) label=${revision##*/} ;; esac
  printf '%s start\t%s\t%s\t%s\t%s\t%s\n' "$index" "$(date +%s)" "${id}_$task" "$restarts" "$worker" "$label" \
    >"$state/start-$key.$restarts"
}

# Adds that line to the record of a lost run, unless the worker's own has come.
restore_start() {
  { read -r index line <"$state/start-$key.$restarts"; } 2>/dev/null || return 0
  awk -F '\t' -v job="${id}_$task" -v restarts="$restarts" '$1 == "start" && $3 == job && $4 == restarts { found = 1 }
    END { exit !found }' "$sweep/runs/$index/status.tsv" 2>/dev/null || printf '%s\n' "$line" >>"$sweep/runs/$index/status.tsv"
}

# take_new_bytes FILE SIZE: lets a log or a file of samples grow as it does on the worker.
take_new_bytes() {
  case $1 in *..* | [!r]*) say '0 0' && return ;; esac
  have=0
  if [ -f "$sweep/$1" ]; then have=$(($(wc -c <"$sweep/$1"))); elif [ -d "$sweep" ]; then mkdir -p "$sweep/${1%/*}"; fi
  [ "$have" -le "$2" ] || { have=0 && printf '' >"$sweep/$1"; }
  length=$(($2 - have < MOST_BYTES_AT_ONCE ? $2 - have : MOST_BYTES_AT_ONCE))
  printf '' >>"$sweep/$1" || length=0
  say "$have $length"
  [ $length -gt 0 ] || return 0
  # What cannot be written is read all the same, or it would be taken for the worker's next line.
  head -c $length <&6 | { cat >>"$sweep/$1" || cat >/dev/null; }
  say taken
}

# Runs in several copies may write one shared file. The latest gets the name, and what it replaces is kept beside it.
keep_earlier_version() {
  target=$sweep/$1 note=$sweep/.copies/$1 writer=head size=''
  [ ! -f "$note" ] || read -r writer size <"$note"
  if [ -f "$target" ] && ! cmp -s "$target" "$incoming/$1"; then
    [ "$size" = $(($(wc -c <"$target"))) ] || writer=head-${id}_$task
    [ "$writer" = "$copy" ] || mv -f "$target" "$target.from-$writer" || return
  fi
  mkdir -p "${note%/*}" && echo "$copy $(($(wc -c <"$incoming/$1")))" >"$note"
}

# move_in PATH: moves what has come into the sweep's folder.
move_in() {
  if [ -d "$incoming/$1" ] && [ ! -L "$incoming/$1" ]; then
    [ -d "$sweep/$1" ] || mkdir "$sweep/$1" || return
    for entry in "$incoming/$1"/* "$incoming/$1"/.[!.]* "$incoming/$1"/..?*; do
      [ ! -e "$entry" ] && [ ! -L "$entry" ] || move_in "${entry#"$incoming"/}" || return
    done
    return 0
  fi
  case $1 in
    "./runs/$index/status.tsv") return 0 ;;
    ./runs/*) ;;
    "$revision/halted") cat "$incoming/$1" >>"$sweep/$1"; return ;;
    *) [ -L "$incoming/$1" ] || keep_earlier_version "$1" || return ;;
  esac
  [ ! -L "$sweep/$1" ] || rm -f "$sweep/$1"
  mv -f "$incoming/$1" "$sweep/$1"
}

# The record of the run's end comes last, so that whoever sees it finds everything else.
place_all() {
  # The run's copy of the snapshot comes back whole, so that what it has removed stays removed.
  if [ -f "$incoming/runs/$index/.whole" ]; then
    (cd "$sweep/runs/$index" && rm -rf work .changed .pristine .copy) && rm "$incoming/runs/$index/.whole" || return
  fi
  move_in . || return
  [ ! -f "$incoming/runs/$index/status.tsv" ] || mv -f "$incoming/runs/$index/status.tsv" "$sweep/runs/$index/"
}

fetch() {
  rm -rf "$incoming" && mkdir "$incoming" || return
  { (on_worker "$slot" hand-over "$key" "$restarts" </dev/null) || echo $? >"scratch/$$.cut"; } |
    { skip_login_output && tar -C "$incoming" -xof - && cat >/dev/null; }
  unpacked=$?
  [ ! -e "scratch/$$.cut" ] || read -r unpacked <"scratch/$$.cut"
  return "$unpacked"
}

# collect INDEX REVISION COPY. Nothing in the sweep's folder changes until all has arrived.
collect() {
  index=$1 revision=$2 copy=$3 incoming=$sweep/.incoming-$key
  [ -d "$sweep" ] || return 0
  { fetch && locked placing place_all; } 2>"scratch/$$.copying"
  failed=$?
  rm -rf "$incoming"
  [ $failed -eq 0 ] || { note_fault $failed 'Copying a run back from it failed'; sleep 3; }
  return $failed
}

# tidy_worker WORKER MINUTES
tidy_worker() {
  worker=$1
  read_workers
  locate_worker
  locked "$state/copying" send_tidy "$2"
}

send_tidy() {
  left=$(cat "busy/$worker"/* 2>/dev/null | (on_worker 0 tidy "$1") | tail -n 1)
  [ "$left" != 'copies 0' ] || rm -f "$state/untidy"
}
