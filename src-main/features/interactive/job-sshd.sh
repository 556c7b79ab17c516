# shellcheck shell=sh disable=SC2154
# Readies the user's own sshd, which then serves one connection on standard input and output, so that no port opens.
# Lines above this text set host_key and public_key.

sshd=$(PATH=$PATH:/usr/sbin:/sbin && command -v sshd) ||
  { echo "$(uname -n) has no sshd, which forwards ports and serves editors there" >&2 && exit 1; }
folder=$(mktemp -d /tmp/jobdeck-sshd.XXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
trap 'kill $!; exit' HUP INT TERM

(
  umask 077 && cd "$folder" || exit
  printf '%s\n' "$host_key" >host_key
  printf '%s\n' "$public_key" >authorized_keys
  # sshd gives what it starts an environment of its own.
  (unset TERM PWD SSH_AUTH_SOCK SSH_CLIENT SSH_CONNECTION SSH_ORIGINAL_COMMAND SSH_TTY && export -p) >session
  cat >>session <<END
case \${SSH_ORIGINAL_COMMAND-} in
  jobdeck-sshd) echo && exec "$sshd" -i -f "$folder/config" ;;
  '') exec "\$SHELL" -i ;;
  jobdeck-sftp*)
    PATH=/usr/lib/openssh:/usr/libexec/openssh:/usr/libexec/ssh:/usr/libexec:/usr/lib/ssh:\$PATH
    exec sftp-server
    ;;
esac
exec "\$SHELL" -c "\$SSH_ORIGINAL_COMMAND"
END
  cat >config <<END
HostKey $folder/host_key
AuthorizedKeysFile $folder/authorized_keys
AuthenticationMethods publickey
ForceCommand sh $folder/session
Subsystem sftp jobdeck-sftp
GatewayPorts no
MaxSessions 100
StrictModes no
UsePAM no
PidFile none
LogLevel ERROR
END
) || exit
"$sshd" -t -f "$folder/config" || exit

serve() {
  exec 3<&0
  "$sshd" -i -f "$folder/config" <&3 3<&- &
  wait $!
}
