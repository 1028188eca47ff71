# On any exit of the sourcing script, terminates its child processes, and the test host if the script started it.

TESTHOST=$ROOT/test/host/testhost
process_groups=()
owns_test_host=false

# Starts a command in a process group of its own, and leaves the group id in $!.
spawn_process_group() {
  set -m
  "$@" </dev/null &
  set +m
  process_groups+=($!)
}

# Unlike a foreground command, `wait` lets a signal be handled at once.
run_supervised() {
  spawn_process_group "$@"
  wait $!
}

# Labs on the process runtime detach from their parent process. Only a PID namespace reliably terminates all of them.
run_in_pid_namespace() {
  local unshare_command=(unshare --pid --fork --kill-child --mount-proc)
  ((EUID == 0)) || unshare_command+=(--map-current-user)
  if "${unshare_command[@]}" true 2>/dev/null; then
    "${unshare_command[@]}" bash -c '"$@"; exit' init "$@" # bash stays as PID 1, to reap orphans
  else
    "$@"
  fi
}

# Starts the test host in the background. A host that is already running is reused, and is left running on exit.
start_host() {
  "$TESTHOST" running || owns_test_host=true
  spawn_process_group "$TESTHOST" up "$1"
  host_job=$!
}

wait_for_host() { wait "$host_job"; }

# Succeeds if at least one process group received the signal.
signal_groups() {
  local group status=1
  for group in ${process_groups[@]+"${process_groups[@]}"}; do
    kill "-$1" -- "-$group" 2>/dev/null && status=0
  done
  return $status
}

clean_up() {
  local deadline=$((SECONDS + 5))
  trap '' INT TERM HUP
  signal_groups TERM || true
  while signal_groups 0 && ((SECONDS < deadline)); do sleep 0.1; done
  signal_groups KILL || true
  if $owns_test_host; then "$TESTHOST" down; fi
}

trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM
