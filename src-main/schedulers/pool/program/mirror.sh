# shellcheck shell=sh disable=SC2154,SC2034
# The worker's part where it does not see the sweep's folder, and works in a copy: $mirror.

split_copy() { index=${copy%% *} files=${copy##* } revision=${copy#* } && revision=${revision% *}; }

# Its path takes the place of the head's in scripts, whatever quotes that stands in.
can_hold_copy() {
  case $PWD in *[!A-Za-z0-9_./@+=,-]*) echo "the path $PWD has a space or a special character" >&2 && false ;; esac
}

# make_room SWEEP INDEX. .copy names this copy, of which the head keeps notes. What a run moves into a shared folder
# may be as old as .sent-INDEX.
make_room() {
  mkdir -p "sweeps/$1" && cd "sweeps/$1" && rm -rf "runs/$2" && mkdir -p output err data && : >".sent-$2" || return
  [ -s .copy ] || echo "${OLDPWD##*/}-$(date +%s)" >.copy
}

# Points the scripts to the copy. In them, any special character of the head's path may be escaped.
adapt() { (umask 077 && LC_ALL=C sed "s|$pattern|$mirror|g" "$1" >"$record.new") && mv "$record.new" "$2"; }
adapt_copy() {
  pattern=$(printf '%s\n' "$sweep" | LC_ALL=C sed "s|[^A-Za-z0-9_/-]|[\\\\\\\\']*.|g")
  folder=$mirror${folder#"$sweep"} job=$PWD/$record.job
  set -- "$mirror/runs/$index" && { [ "$revision" = . ] || set -- "$1" "$mirror/$revision/runs/$index"; }
  for run; do
    for file in "$run/script.sh" "$run/prologue.sh"; do [ ! -f "$file" ] || adapt "$file" "$file" || return; done
  done
  adapt "$folder/job.sh" "$job"
}

# relink FOLDER...: a link that names the copy would lead nowhere on the head, or on the next worker.
relink() {
  find "$@" -type l ! -name .workdir | while IFS= read -r link; do
    path=$(readlink "$link") && up=$(printf %s "${link%/*}" | sed 's,[^/][^/]*,..,g')
    case $path in "$mirror"/*) ln -sfn "$up${path#"$mirror"}" "$link" ;; esac
  done
}

# list_open SWEEP INDEX: keeps rsync from the files there that are being written, which may be half a checkpoint. Text and
# event files pass, since a log is open all along. It fails while the run's copy of the snapshot is being made or removed.
list_open() {
  mirror=$PWD/sweeps/$1 && cd "$mirror" && relink "runs/$2" && cd -P "runs/$2" && [ ! -e .copy ] || return
  find /proc/[0-9]*/fd -perm -u+w -lname "$PWD/*" ! -lname '*tfevents*' -printf '%l\n' 2>/dev/null | while IFS= read -r file; do
    [ ! -f "$file" ] || grep -Iq . "$file" || printf -- '- %s\n' "${file#"$PWD"}"
  done | sed '/[[*?]/s/[[*?\\]/\\&/g' >.open
}

# Readies the run's folder to be collected, and lists the shared files that have changed since it started.
list_changes() (
  since=$PWD/$record.job run=runs/$index && exec >"$record.changes" && cd "$mirror" || exit
  # A working folder outside the sweep is not copied, and the head's folder of that name is another one.
  ! workdir=$(readlink "$run/.workdir") || case $workdir in
    "$mirror"/*) ln -sfn "$sweep${workdir#"$mirror"}" "$run/.workdir" ;;
    "$sweep"/*) ;;
    *) rm "$run/.workdir" ;;
  esac
  chmod -R u+rwX "$run"
  relink "$run" output err data
  cp "$run/status.tsv" "$run/.status"
  find ./output ./err ./data ! -type d -cnewer ".sent-$index" -perm -u+r -print0
  find "$files" "$revision/halted" ! -type d -cnewer "$since" -perm -u+r -print0
) 2>/dev/null
