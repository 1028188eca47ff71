#!/usr/bin/env bash
# Runs the server for its audit sidecar, and never without it.
#
#   launcher.sh STAGE
#
# Waits until the sidecar writes a loopback port to STAGE/go, then opens two connections to it: control, then console.
# On the control connection the launcher writes `pid N`, `signalled` and `exit N`, and reads signal names.
# If the sidecar disconnects, the launcher stops the server, and exits with 0 or 143 only if the server saved.
set -u
stage=$1

trap 'exit 143' TERM INT
# `read -t` on an idle pipe is a delay that, unlike `sleep`, forks no process.
exec 3<> <(:)
until [[ -e $stage/go ]]; do
  # The parent directory is missing if the user has removed the home directory.
  [[ -d ${stage%/*} ]] || exit 1
  read -r -t 0.01 -u 3 || (($? > 128)) || sleep 0.02
done
read -r port <"$stage/go" || exit 1
exec 3<>"/dev/tcp/127.0.0.1/$port" 4<>"/dev/tcp/127.0.0.1/$port" || exit 1

# An eviction signals both containers at once. The sidecar then stops the server gracefully.
trap 'echo signalled >&3' TERM INT
trap : PIPE

disconnect_marker=.labfleet-disconnected
rm -f $disconnect_marker

# The JVM decodes its argument file by the locale.
LC_ALL=C.UTF-8 "${LABFLEET_JAVA:-java}" "@$stage/jvm.args" </dev/null >&4 2>&4 3>&- 4>&- &
jvm_pid=$!
exec 4>&-
echo "pid $jvm_pid" >&3

{
  while read -r signal <&3; do kill -s "$signal" $jvm_pid; done
  # The sidecar has disconnected. The server has 60 s to save before SIGKILL.
  : >$disconnect_marker
  kill -TERM $jvm_pid
  for _ in {1..60}; do sleep 1; done
  kill -KILL $jvm_pid
} &
signal_relay_pid=$!

# A trapped signal interrupts `wait`, so repeat it until the JVM has exited.
while
  wait $jvm_pid
  exit_code=$?
  kill -0 $jvm_pid 2>/dev/null
do :; done

kill $signal_relay_pid 2>/dev/null
if [[ -e $disconnect_marker ]]; then
  # The game writes level.dat after the chunks, so an older file means that the save failed.
  [[ $disconnect_marker -nt world/level.dat ]] && exit_code=1
  rm -f $disconnect_marker
fi
# For the process runtime. A container reports its exit code itself, and mounts STAGE read-only.
echo $exit_code 2>/dev/null >"$stage/exit-code"
echo "exit $exit_code" >&3
exit $exit_code
