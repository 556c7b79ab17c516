# shellcheck shell=sh
# Sent once to each long-lived sh. Requests are then calls of jobdeck_run or jobdeck_feed.

if timeout -k 1 5 true 2>/dev/null; then
  jobdeck_limit() { timeout -k 2 "$@"; }
  # Where a slow command keeps its output while it runs in the background.
  export JOBDECK_SCRATCH="${TMPDIR:-/tmp}/jobdeck.$$"
  trap 'rm -rf "$JOBDECK_SCRATCH".*' EXIT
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
    jobdeck_errors=$("$@" 2>&1 >&3 3>&-)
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
