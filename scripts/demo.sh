#!/bin/sh
# A team with no model and no key: three workers check this repository.
# With no argument this starts the team; with "lead" it is the team's lead.
set -eu
cd "$(dirname "$0")/.."

if [ "${1:-}" != lead ]; then
	# A root of its own keeps the demo out of your real teams.
	CIURMA_HOME=$(mktemp -d)
	export CIURMA_HOME
	trap 'rm -rf "$CIURMA_HOME"' EXIT
	# iTerm2's own panes need its API, which is off by default. So there too, use tmux.
	unset ITERM_SESSION_ID
	bin/ciurma start --team "demo-$$" --agent command --teammate-mode tmux -- scripts/demo.sh lead
	exit
fi

for name in anna bruno carla; do
	ciurma spawn "$name" --agent worker
done

vet=$(ciurma task add "vet the core" --run 'go vet ./inbox ./tasks ./internal/statefile ./supervisor/...')
format=$(ciurma task add "check the formatting" --run '! gofmt -l cmd inbox internal panes supervisor tasks | grep .')
tests=$format
for package in internal/statefile internal/roles supervisor/internal/lifecycle supervisor/internal/dispatch; do
	tests=$tests,$(ciurma task add "test $package" --after "$vet" --run "go test -count 1 ./$package")
done
ciurma task add "build ciurma" --after "$tests" --run 'go build -o /dev/null ./cmd/ciurma' >/dev/null

status=0
ciurma wait || status=$?
ciurma task list
if [ "$status" -eq 0 ]; then
	echo "The demo passed."
else
	ciurma inbox
	echo "The demo failed."
fi
exit "$status"
