#!/bin/sh
# Usage: test-agents.sh DIR GO-TEST-ARG...
#
# Runs the tests of the agent CLIs that install-agents.sh put in DIR, cut off
# from the network.
set -eu
scripts=$(dirname "$0")

CIURMA_TEST_AGENTS=$(cd "$1" && pwd)
export CIURMA_TEST_AGENTS
shift

"$scripts/need.sh" tmux
go mod download
echo "Testing with $(cat "$CIURMA_TEST_AGENTS/installed")."
exec "$scripts/offline.sh" go test -tags agents -count 1 -p 1 -parallel 2 -timeout 30m "$@"
