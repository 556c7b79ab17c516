# shellcheck shell=sh
# Sent once to each long-lived sh. Requests are then calls of jobdeck_run.

if timeout -k 1 5 true 2>/dev/null; then
  jobdeck_limit() { timeout -k 2 "$@"; }
else
  jobdeck_limit() { shift && "$@"; }
fi

# jobdeck_run MARKER SECONDS SCRIPT prints: MARKER stdout MARKER status, newline, stderr MARKER.
# The script goes to a child, so that neither a syntax error nor exit can end this shell.
jobdeck_run() {
  printf %s "$1"
  {
    jobdeck_errors=$(printf %s "$3" | jobdeck_limit "$2" sh 2>&1 >&3 3>&-)
    jobdeck_status=$?
  } 3>&1
  printf '%s%s\n%s%s' "$1" "$jobdeck_status" "$jobdeck_errors" "$1"
}
