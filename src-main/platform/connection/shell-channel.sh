# shellcheck shell=sh
# Sent once to each long-lived sh. Each request is then a call of jobdeck_frame around one of the other functions.

jobdeck_scratch=
if timeout -k 1 5 true 2>/dev/null; then
  jobdeck_limit() { timeout -k 2 "$@"; }
  jobdeck_scratch=$(mktemp -d "${TMPDIR:-/tmp}/jobdeck.XXXXXX" 2>/dev/null)
  trap '[ -z "$jobdeck_scratch" ] || rm -rf "$jobdeck_scratch"' EXIT
  trap exit HUP PIPE TERM
else
  jobdeck_limit() { shift && "$@"; }
fi

# jobdeck_frame MARKER COMMAND... prints: MARKER stdout MARKER status, newline, stderr MARKER.
jobdeck_frame() {
  jobdeck_marker=$1
  shift
  printf %s "$jobdeck_marker"
  {
    # With exec the shell keeps no copy of this pipe, which a script in the background would hold open.
    jobdeck_errors=$(exec 2>&1 >&3 3>&- && "$@")
    jobdeck_status=$?
  } 3>&1
  printf '%s%s\n%s%s' "$jobdeck_marker" "$jobdeck_status" "$jobdeck_errors" "$jobdeck_marker"
}

# jobdeck_run SECONDS SCRIPT. A child runs the script, so that neither a syntax error nor exit can end this shell.
jobdeck_run() {
  printf %s "$2" | jobdeck_limit "$1" sh
}

# jobdeck_feed SECONDS SCRIPT BYTES gives the script the bytes that follow the request as its input.
# Any that stayed unread would be taken for commands, so the rest is drained, and failing that this shell is killed.
jobdeck_feed() {
  { head -c "$3" || kill -s KILL $$; } | (
    jobdeck_limit "$1" sh -c "$2"
    jobdeck_status=$?
    cat >/dev/null
    exit $jobdeck_status
  )
}

# jobdeck_yield SECONDS SCRIPT NAME gives this shell back within a second. A script that needs longer goes on in the
# background, with its output in files. Without a place for those, it runs to its end.
jobdeck_yield() {
  if [ -z "$jobdeck_scratch" ] || ! echo 2>/dev/null >"$jobdeck_scratch/$3.status"; then
    echo ended && jobdeck_run "$1" "$2"
    return
  fi
  set -- "$1" "$2" "$jobdeck_scratch/$3"
  {
    (
      jobdeck_run "$1" "$2" >"$3.out" 2>"$3.err"
      echo $? >"$3.status"
    ) 2>/dev/null &
  } | timeout 0.7 cat
  jobdeck_collect "$3"
}

# jobdeck_collect PATH prints "ended" and such a script's result, or "running" and the path to ask for again.
jobdeck_collect() {
  [ -e "$1.status" ] || return
  read -r jobdeck_status <"$1.status"
  [ -n "$jobdeck_status" ] || { printf 'running\n%s' "$1" && return; }
  echo ended && cat "$1.out" || return
  [ ! -s "$1.err" ] || cat "$1.err" >&2
  rm -f "$1.status" "$1.out" "$1.err" >/dev/null 2>&1 &
  return "$jobdeck_status"
}
