# shellcheck shell=sh disable=SC2154,SC2034
# Brings the files that runs share from a worker's copy to the sweep's folder. In .copies, COPY_NAME/PATH has the checksum
# and the size with which a file last came from that copy, and writers/PATH says whose version has the name.

# script_writes '>>'|'>': whether the run's script sends output to the file in that way.
script_writes() {
  sed 's/tee -a/>>/g' "$run/script.sh" | grep -oE '>>?[^;|&<>]*' | grep -F -- "${target##*/}" | grep -q "^$1[^>]"
}

# No file tells how it was opened. Whole lines count as appended, unless they could be a run's second try at that file.
is_appended() {
  grep -Iq . "$new" && { [ "$size" -eq 0 ] || [ "$(head -c "$size" "$new" | cksum)" = "$sum $size" ]; } || return
  [ "$writer" != several ] && ! script_writes '>>' || return 0
  case $target in *.json | *.yaml | *.yml | *.xml | *.html | *.svg) return 1 ;; esac
  [ -z "$(tail -c 1 "$new")" ] && ! script_writes '>' && ! cmp -s "$new" "$target" &&
    ! count "$state"/*.repeats && [ ! -e "$state/$key.yields" ]
}

# What both began with is there already: the lines that the file had in the snapshot, or a table's header.
append_new_lines() {
  case $size:$1 in 0:"$files"/*) common=snapshot ;; 0:*.[ct]sv) common=header ;; *) common='' ;; esac
  tail -c +$((size + 1)) "$new" | target=$target awk -v common="$common" '
    common == "header" && (NR > 1 || /(^|[,;\t])[-0-9.]/) { common = "" }
    common != "" && (getline line <ENVIRON["target"]) > 0 && line == $0 { next }
    { common = ""; print }' >>"$target"
}

# Of two versions that cannot be joined, the later has the name, and the other is kept beside it.
place_file() {
  new=$incoming/$1 target=$sweep/$1 note=$sweep/.copies/$copy_name/$1 writers=$sweep/.copies/writers/$1
  [ -d "${note%/*}" ] || mkdir -p "${target%/*}" "${note%/*}" "${writers%/*}" || return
  [ ! -L "$new" ] || { rm -f "$target" && mv "$new" "$target"; return; }
  sum='' size=0 writer=head-${id}_$task own=${copy_name%-*}-${id}_$task.$restarts signature=$(cksum <"$new") || return
  [ ! -f "$note" ] || read -r sum size <"$note"
  [ ! -f "$writers" ] || read -r writer <"$writers"
  [ "$signature" != "$sum $size" ] || return 0
  # shellcheck disable=SC3013
  if [ ! -f "$target" ] || [ "$(cksum <"$target")" = "$sum $size" ] ||
    { [ ! -f "$writers" ] && [ "$target" -ot "$sweep/${files%/*}/sweep.json" ]; }; then
    mv -f "$new" "$target"
  elif is_appended; then
    append_new_lines "$1" && own=several
  elif [ -e "$state/$key.yields" ]; then
    mv -f "$new" "$target.from-$own" && own=$writer
  else
    [ "$writer" != several ] || writer=several-${id}_$task
    cmp -s "$new" "$target" || { mv -f "$target" "$target.from-$writer" && mv -f "$new" "$target"; }
  fi && echo "$signature" >"$note" && echo "$own" >"$writers"
}

place_all() {
  for entry in "$incoming/$1"/* "$incoming/$1"/.[!.]* "$incoming/$1"/..?*; do
    path=${entry#"$incoming"/}
    if [ -L "$entry" ] || [ -f "$entry" ]; then place_file "$path"; elif [ -d "$entry" ]; then place_all "$path"; fi || return
  done
}
