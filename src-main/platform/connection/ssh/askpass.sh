#!/bin/sh
# The SSH_ASKPASS of the system's ssh. It frames the prompt on ssh's stderr, which Jobdeck reads, and takes the answer
# from a pipe beside itself, so that no secret is ever in a file, an argument or the environment.
printf '%s%s %s%s' "$JOBDECK_MARKER" "${SSH_ASKPASS_PROMPT:-ask}" "$1" "$JOBDECK_MARKER" >&2
[ "${SSH_ASKPASS_PROMPT:-}" != none ] || exit 0
IFS= read -r answer <"${0%/*}/answers" && printf '%s\n' "$answer"
