#!/bin/sh
# Keeps a task open while the tests fail. The arguments are the test command.
# It runs in the teammate's folder, which may be its own worktree.

output=$("$@" 2>&1) && exit 0

{
	echo "The task stays open because \`$*\` fails. Fix that, then complete the task again."
	printf '%s\n' "$output" | tail -n 40
} >&2
exit 2
