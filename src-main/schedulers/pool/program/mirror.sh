# shellcheck shell=sh disable=SC2154,SC2034
# A worker's copy of a sweep whose folder it does not see. REVISION ("." or a retry's folder) and FILES (the snapshot)
# are paths in the sweep.

locate_mirror() { mirror=$PWD/sweeps/${sweep##*/}; }

# open_mirror 'INDEX REVISION FILES': names the parts that it lacks. Those that runs share are sent once.
open_mirror() {
  index=${1%% *} files=${1##* } revision=${1#* }
  revision=${revision% *} lacking=runs/$index
  locate_mirror
  # It takes the place of the head's path in scripts, whatever quotes that stands in.
  case $mirror in *[!A-Za-z0-9_./@+=,-]*) echo "the path $mirror has a space or a special character" >&2 && exit 1 ;; esac
  rm -rf "${mirror:?}/runs/$index"
  [ -s "$mirror/.copy" ] ||
    { mkdir -p "$mirror/output" "$mirror/err" "$mirror/data" && echo "${PWD##*/}-${id}_$task.$restarts" >"$mirror/.copy"; } || exit
  [ "$revision" = . ] || lacking="$lacking $revision/runs/$index"
  for part in "${folder#"$sweep"/}" "$files"; do
    grep -qsxF "$part" "$mirror/.parts" || lacking="$lacking $part"
  done
  echo "$1" >"$record.copy" && echo "lacks $lacking"
}

receive() { tar -C "sweeps/$1" -xof -; }

# Points the scripts to the copy. In them, any special character of the head's path may be escaped.
adapt_parts() {
  pattern=$(printf '%s\n' "$sweep" | LC_ALL=C sed "s|[^A-Za-z0-9_/-]|[\\\\\\\\']*.|g")
  for part in $1; do
    case $part in */files) scripts='' ;; submissions/*) scripts=job.sh ;; *) scripts='script.sh prologue.sh' ;; esac
    for script in $scripts; do
      [ ! -f "$mirror/$part/$script" ] ||
        { (umask 077 && LC_ALL=C sed "s|$pattern|$mirror|g" "$mirror/$part/$script" >"$record.new") && mv "$record.new" "$mirror/$part/$script"; } || exit
    done
    case $part in *runs/*) ;; *) echo "$part" >>"$mirror/.parts" ;; esac
  done
  touch "$record.copy" "$mirror/.copy" && echo ready
}

# Sends what the logs, the samples and the record have gained. The record of the end waits for the run's files.
stream_files() {
  # shellcheck disable=SC2046
  set -- $(cd "$mirror" && wc -c "runs/$index"/std[oe][ur][tr].log "runs/$index"/telemetry/[cg]pu-*.csv "runs/$index/status.tsv" 2>/dev/null)
  known=$streamed streamed=' '
  while [ $# -ge 2 ] && [ "$2" != total ]; do
    size=$1 file=$2
    shift 2
    case $known in *" $file=$size "*) streamed="$streamed$file=$size " && continue ;; esac
    case $file in */status.tsv) ! tail -n 1 "$mirror/$file" | grep -Eq '^(end|final)' || continue ;; esac
    echo "has $file $size"
    read -r have length || exit
    streamed="$streamed$file=$((have + length)) "
    [ "$length" -gt 0 ] || continue
    # The head waits for just so many bytes, even if the file has shrunk meanwhile.
    { tail -c +$((have + 1)) "$mirror/$file" && cat /dev/zero; } 2>/dev/null | head -c "$length"
    read -r _ || exit
  done
}

# hand_over KEY RESTARTS: prints an archive of what has changed since the start, in the run's folder and the shared ones.
hand_over() {
  open_task "$1" "$2"
  since=$PWD/$record.copy link=runs/$index/.workdir
  cd "$mirror" || exit
  # A working folder outside the sweep is not copied, and the head's folder of that name is another one.
  if workdir=$(readlink "$link"); then
    case $workdir in "$mirror"/*) ln -sfn "$sweep${workdir#"$mirror"}" "$link" ;; "$sweep"/*) ;; *) rm "$link" ;; esac
  fi
  run=./runs/$index
  ! grep -qs '^jd_check_out' "$run/prologue.sh" || : >"$run/.whole"
  printf '\njobdeck\n'
  {
    find "$run" ./output ./err ./data "$files" "$revision/halted" -path "$run/work" -prune -o ! -type d -cnewer "$since" \
      ! -path "$run/script.sh" ! -path "$run/prologue.sh" ! -path "$run/.changed" ! -path "$run/.pristine" ! -path "$run/.whole" -print0
    find "$run/work" "$run/.changed" "$run/.pristine" "$run/.whole" -prune -print0
  } 2>/dev/null | pack --null -T -
  # A file that vanishes or cannot be read must not keep the rest here.
  return 0
}

# tidy MINUTES: removes what the head no longer asks for. The input is the tasks that it has here.
tidy() {
  wanted=" $(tr '\n' ' ')" now=$(date +%s) used=' '
  for file in tasks/*.lease tasks/*.copy; do
    [ -e "$file" ] || continue
    record=${file%.*}
    key=${record#*/}
    open_task "${key%.*}" "${key#*.}"
    expiry=0
    [ ! -s "$record.lease" ] || read -r expiry <"$record.lease"
    case $wanted in *" $key "*) expiry=$now ;; esac
    if [ "${expiry:-$now}" -ge "$now" ] || is_alive "$record.pid"; then used="$used${sweep##*/} "; else rm -f "$record".*; fi
  done
  for mirror in sweeps/*; do
    case $used in *" ${mirror#*/} "*) continue ;; esac
    [ "$1" -eq 0 ] || [ -z "$(find "$mirror/.copy" -mmin "-$1")" ] || continue
    chmod -R u+w "$mirror"
    rm -rf "$mirror"
  done 2>/dev/null
  count sweeps/*
  printf '\ncopies %s\n' "$count"
}
