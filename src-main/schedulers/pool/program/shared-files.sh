# shellcheck shell=sh disable=SC2154,SC2034
# Brings the files that runs share from a worker's copy to the sweep's folder. In .copies, COPY_NAME/PATH has the checksum
# and the size with which a file last came from that copy, writers/PATH says whose version has the name, and WORKER.sent
# lists the sizes of the snapshot's files as they went out.

checksum_of_start() { head -c "$size" "$1" | cksum; }
has_only_grown() { [ "$size" -eq 0 ] || [ "$(checksum_of_start "$new")" = "$sum $size" ]; }

# read_note PATH: sets $sum and $size to what the worker had of this file before.
read_note() {
  [ ! -f "$note" ] || { read -r sum size <"$note"; return; }
  sum='' size=$(path=${1#./} awk '{ size = $1; sub(/^[0-9]+ /, "") } $0 == ENVIRON["path"] { last = size }
    END { print last + 0 }' "$sweep/.copies/$worker.sent")
  [ "$size" -eq 0 ] || { sum=$(checksum_of_start "$target") && sum=${sum% *}; }
}

# script_writes '>>'|'>': whether the run's script sends output to the file in that way.
script_writes() {
  sed 's/tee -a/>>/g' "$run/script.sh" | grep -oE '>>?[^;|&<>]*' | grep -Fw -- "${target##*/}" | grep -q "^$1[^>]"
}

# No file tells how it was opened. Text counts as appended, unless it could be a run's second try at that file.
is_appended() {
  grep -Iq . "$new" && has_only_grown || return
  [ "$writer" != several ] && ! script_writes '>>' || return 0
  case $target in *.json | *.yaml | *.yml | *.xml | *.html | *.svg) return 1 ;; esac
  [ -z "$(tail -c 1 "$new")" ] && ! script_writes '>' && ! cmp -s "$new" "$target" &&
    ! count "$state"/*.repeats && [ ! -e "$state/$key.yields" ]
}

# A table's header is there already. It is a first row without numbers, above a row with one.
has_same_header() {
  case $size:$target in 0:*.[ct]sv) [ "$(head -n 1 "$new")" = "$(head -n 1 "$target")" ] ;; *) false ;; esac &&
    head -n 2 "$new" | awk '{ kinds = kinds "" ($0 ~ /(^|[,;\t])"?[-0-9.]/) } END { exit kinds != "01" }'
}

# Of two versions that cannot be joined, the later has the name, and the other is kept beside it.
merge_file() {
  if [ ! -f "$target" ]; then
    mv "$new" "$target"
  elif [ "$(cksum <"$target")" = "$sum $size" ]; then
    # A run on the head may have it open.
    if [ -w "$target" ] && has_only_grown; then tail -c +$((size + 1)) "$new" >>"$target"; else mv -f "$new" "$target"; fi
  elif is_appended; then
    if has_same_header; then tail -n +2 "$new"; else tail -c +$((size + 1)) "$new"; fi >>"$target" && own=several
  elif [ -e "$state/$key.yields" ]; then
    mv -f "$new" "$target.from-$own" && own=$writer
  else
    [ "$writer" != several ] || writer=several-${id}_$task
    cmp -s "$new" "$target" || { mv -f "$target" "$target.from-$writer" && mv -f "$new" "$target"; }
  fi
}

# What has no room there, as where another run has made a file of its folder's name, stays with its run.
place_file() {
  new=$incoming/$1 target=$sweep/$1 note=$sweep/.copies/$copy_name/$1 writers=$sweep/.copies/writers/$1
  if ! mkdir -p "${target%/*}" "${note%/*}" "${writers%/*}" || { [ -d "$target" ] && [ ! -L "$target" ]; }; then
    mkdir -p "$run/unplaced/${1%/*}" && mv -f "$new" "$run/unplaced/$1"
    return
  fi
  [ ! -L "$new" ] || { rm -f "$target" && mv "$new" "$target"; return; }
  writer=head-${id}_$task own=${copy_name%-*}-${id}_$task.$restarts signature=$(cksum <"$new") || return
  [ ! -f "$writers" ] || read -r writer <"$writers"
  read_note "$1"
  [ "$signature" = "$sum $size" ] || { merge_file && echo "$signature" >"$note" && echo "$own" >"$writers"; }
}

place_all() {
  for entry in "$incoming/$1"/* "$incoming/$1"/.[!.]* "$incoming/$1"/..?*; do
    path=${entry#"$incoming"/}
    if [ -L "$entry" ] || [ -f "$entry" ]; then place_file "$path"; elif [ -d "$entry" ]; then place_all "$path"; fi || return
  done
}
