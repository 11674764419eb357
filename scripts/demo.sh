#!/bin/sh
# Starts the crew in demo.md, apart from your own teams.
set -eu
cd "$(dirname "$0")/.."

CIURMA_HOME=$(mktemp -d)
export CIURMA_HOME
trap 'rm -rf "$CIURMA_HOME"' EXIT
# iTerm2's own panes need its API, which is off by default. So there too, use tmux.
unset ITERM_SESSION_ID
bin/ciurma start --team "demo-$$" --teammate-mode tmux --crew scripts/demo.md
