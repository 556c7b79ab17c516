# shellcheck shell=sh
# container.sh IMAGE FOLDER GPUS BINDS COMMAND...
# Runs a command under Apptainer or Singularity. A remote image is pulled into FOLDER by the first run that needs it.
image=$1 folder=$2 gpus=$3 binds=$4
shift 4

fail() { echo "jobdeck: $1" >&2 && exit 74; }
tool=$(command -v apptainer || command -v singularity) ||
  fail "$(uname -n) has neither apptainer nor singularity. A set-up line such as \"module load apptainer\" may give one."

# The lock is touched while the pull lasts, so one that a killed run has left goes stale.
pull() (
  trap 'kill $! 2>/dev/null; rm -rf "$folder/lock"' EXIT
  trap exit HUP INT TERM
  (while kill -0 $$ && [ -d "$folder/lock" ]; do touch -c "$folder/lock" && sleep 5; done) >/dev/null 2>&1 &
  [ ! -s "$folder/digest" ] || exit 0
  new=$folder/lock/$$.sif
  "$tool" pull --disable-cache "$new" "$image" >&2 && digest=$(sha256sum <"$new") && digest=${digest%% *} &&
    mv "$new" "$folder/$digest.sif" && echo "$digest" >"$new" && mv "$new" "$folder/digest"
)

case $image in *://*)
  # A pool's worker may not have the head's work folder.
  mkdir -p "$folder" 2>/dev/null || { folder=$HOME/.jobdeck/images/${folder##*/} && mkdir -p "$folder"; } || exit
  until [ -s "$folder/digest" ]; do
    if mkdir "$folder/lock" 2>/dev/null; then
      pull || fail "the image $image could not be pulled. Where nodes are offline, pull it yourself, and give its path."
    else
      [ -w "$folder" ] || fail "$folder cannot be written."
      find "$folder/lock" -prune -mmin +2 -exec rm -rf {} + 2>/dev/null
      sleep 2
    fi
  done
  read -r digest <"$folder/digest"
  image=$folder/$digest.sif
  [ -n "${JOBDECK_TERMINAL-}" ] || printf 'image\t%s\t-\t%s\t-\t-\n' "$(date +%s)" "sha256:$digest" >>"$JOBDECK_RUN_DIR/status.tsv"
  ;;
esac
[ -e "$image" ] || fail "the image $image does not exist on $(uname -n)."

[ -z "${JOBDECK_POOL_GPU-}" ] || gpus=yes
[ -z "$gpus" ] || if [ -e /dev/kfd ] && [ ! -e /dev/nvidiactl ]; then gpus=--rocm; else gpus=--nv; fi
case $PWD/ in "$HOME/" | "${binds%%,*}"/*) ;; *) binds=$binds,$PWD ;; esac
exec "$tool" --quiet exec ${gpus:+"$gpus"} --bind "$binds" --pwd "$PWD" "$image" "$@"
