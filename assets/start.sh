#!/bin/sh
# Starts Jobdeck from the unpacked archive. Where the system denies Chromium its sandbox, the program would abort before
# any of Jobdeck's code runs, so it is told to open no window and to serve the app to the browser.
folder=$(dirname "$(readlink -f "$0")")
if [ ! -u "$folder/chrome-sandbox" ] && ! unshare -Ur true 2>/dev/null; then
  set -- --no-sandbox --sandbox-denied "$@"
fi
exec "$folder/jobdeck-desktop" "$@"
