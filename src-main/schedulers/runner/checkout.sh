# shellcheck shell=sh
# A run's own copy of the snapshot, in work/. It is made at each start, and what is unchanged is removed at each end.
# Every function is called in the run's folder. A kill at any step is made up for by the next call.
#
#   .pristine   lists what was copied, for as long as the copy is there; its time is that of the start
#   .changed    the lines of that list which the run has changed or removed
#   .copy/      the copy in the making; while it exists, the script has not run on what .pristine lists
#   .tidying/   Jobdeck is removing the copy of a run that was killed

# jd_list FOLDER [LIST]: "CHECKSUM SIZE PATH" for each file, and "d d PATH" for each folder, the deepest first.
# Given an earlier list, it reads only the files that are in it, and were not written since.
jd_list() (
  cd "$1" 2>/dev/null || exit 0
  export LC_ALL=C
  broken='*
*'
  find . -type f ! -path "$broken" ${2:+! -newer "$2"} | awk -v list="${2-}" '
    BEGIN { while (list != "" && (getline line <list) > 0) { sub(/^[^.]*/, "", line); known[line] } }
    list == "" || ($0 in known)' | tr '\n' '\0' | xargs -0 sh -c '[ $# -eq 0 ] || exec cksum "$@"' sh &&
    find . -depth -type d ! -name . ! -path "$broken" | sed 's/^/d d /'
)

# jd_lines FILE 1|0: the lines of the input that the file has, or lacks.
jd_lines() { LC_ALL=C awk -v file="$1" -v wanted="$2" 'BEGIN { while ((getline line <file) > 0) has[line] } ($0 in has) == wanted'; }

jd_unchanged() { [ ! -f .pristine ] || [ -L work ] || jd_list work ../.pristine | jd_lines .pristine 1; }

# jd_remove LIST FOLDER: removes the listed files, and the listed folders that are then empty.
jd_remove() {
  LC_ALL=C sed -n 's/^[0-9]* [0-9]* //p' "$1" | LC_ALL=C tr '\n' '\0' | (cd "$2" && xargs -0 rm -f)
  LC_ALL=C sed -n 's/^d d //p' "$1" | LC_ALL=C tr '\n' '\0' | (cd "$2" && xargs -0 rmdir)
} 2>/dev/null

jd_prune() {
  [ -f .pristine ] || return 0
  jd_unchanged >.unchanged || return
  [ -d .copy ] || { jd_lines .unchanged 0 <.pristine >.changed && mkdir .copy; } || return
  jd_remove .unchanged work
  rmdir work 2>/dev/null
  [ -s .changed ] || rm -f .changed
  rm -f .pristine .unchanged && rm -rf .copy
}

# jd_merge PATH ASIDE: moves a part of the copy into work/. What is in its way is moved below ASIDE.
jd_merge() {
  if [ -d ".copy/$1" ] && [ -d "$1" ] && [ ! -L "$1" ]; then
    for jd_entry in ".copy/$1"/* ".copy/$1"/.[!.]* ".copy/$1"/..?*; do
      [ ! -e "$jd_entry" ] || jd_merge "${jd_entry#.copy/}" "$2" || return
    done
    return 0
  fi
  if [ -e "$1" ] || [ -L "$1" ]; then mkdir -p "$2/${1%/*}" && mv -f "$1" "$2/$1" || return; fi
  mv ".copy/$1" "$1"
}

# jd_check_out SNAPSHOT. What the run has done to a file stands, unless the snapshot has another version of it by now.
jd_check_out() {
  jd_tries=0
  while [ -d .tidying ] && [ $((jd_tries += 1)) -le 300 ]; do sleep 1; done
  jd_prune && rm -rf .tidying .copy && mkdir .copy && cp -Rp "$1" .copy/work && jd_list .copy/work >.pristine &&
    jd_lines .changed 1 <.pristine >.copy/settled &&
    { jd_remove .copy/settled .copy/work; jd_merge work "attempts/$(($(grep -c '^start' status.tsv) - 1))"; } &&
    rm -rf .copy && return
  echo "jobdeck: the local files could not be copied to $PWD/work, so the script was not run." >&2
  jd_prune
  rm -rf .copy/work
  return 1
}

# jd_tidy STARTS: prunes for a run that could not, unless it has started again since it had that many starts.
jd_tidy() {
  [ -f .pristine ] && mkdir .tidying 2>/dev/null || return 0
  [ "$(grep -c '^start' status.tsv)" -ne "$1" ] || jd_prune
  rmdir .tidying
}
