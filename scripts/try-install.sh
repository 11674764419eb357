#!/bin/sh
# Usage: try-install.sh PREFIX VERSION
#
# Runs a team of workers with the ciurma in PREFIX. It is for test-install.sh,
# which gives it a scratch home and a tmux server of its own.
set -eu
prefix=${1:?} version=${2:?}
: "${TMUX_TMPDIR:?run make test-install}"

# expect PATTERN COMMAND...
expect() {
	pattern=$1
	shift
	output=$("$@" 2>&1) && printf '%s\n' "$output" | grep -q "$pattern" && return
	printf '%s\n' "Expected $pattern from: $*" "$output" >&2
	exit 1
}

expect "^ciurma version $version " ciurma --version
expect '^\.SS ciurma spawn' cat "$prefix/share/man/man1/ciurma.1"
for script in bash-completion/completions/ciurma zsh/site-functions/_ciurma fish/vendor_completions.d/ciurma.fish; do
	expect __complete cat "$prefix/share/$script"
done

mkdir -p project "$HOME/.claude/agents"
cd project
printf '%s\n' --- 'name: proofreader' 'description: Reads proofs.' --- 'Read closely.' >"$HOME/.claude/agents/proofreader.md"

trap 'ciurma stop --force || true; tmux kill-server 2>/dev/null || true' EXIT
ciurma start --detach --team trial --agent command --timeout 1m
ciurma spawn anna --agent worker --timeout 1m
ciurma spawn bruno --agent worker --timeout 1m
one=$(ciurma task add one --run 'printf fair >one')
two=$(ciurma task add two --run 'printf winds >two')
both=$(ciurma task add both --after "$one,$two" --run 'cat one two >both')
ciurma wait --timeout 1m
expect '^fairwinds$' cat both

expect '^trial' ciurma __complete status --team ''
expect '^bruno' ciurma __complete send ''
expect '^proofreader' ciurma __complete spawn carla --role ''
expect "^$both.both" ciurma __complete task show ''

ciurma stop --timeout 1m
trap - EXIT
echo "ciurma $version ran a team as user $(id -u)."
