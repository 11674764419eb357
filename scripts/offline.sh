#!/bin/sh
# Usage: offline.sh COMMAND [ARG...]
#
# Runs a command in a network namespace that has loopback alone. Where the
# system has none to give, it says so and runs the command as it is.
set -eu
PATH=$PATH:/usr/sbin:/sbin

isolate='unshare --net'
if [ "$(id -u)" != 0 ]; then
	isolate="$isolate --map-current-user --keep-caps"
fi

if $isolate ip link set lo up 2>/dev/null; then
	exec $isolate sh -c 'ip link set lo up && exec "$@"' offline "$@"
fi
echo "offline.sh: cannot make a network namespace (that takes Linux, unshare and ip), so the network stays reachable." >&2
exec "$@"
