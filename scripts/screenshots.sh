#!/bin/sh
# Usage: screenshots.sh [--survey DIR]
#
# Makes the pictures in docs/images: real captures of a real team, whose
# members are the pinned Claude Code on the scripted model. Each team has a
# private tmux server and a scratch home.
#
# With --survey, it puts pictures of teams of workers at several sizes in DIR,
# for a look at the layout and the board.
#
# It needs rsvg-convert (librsvg) and the DejaVu fonts.
set -eu

if ! command -v rsvg-convert >/dev/null; then
	echo "screenshots.sh: install rsvg-convert, from librsvg2-bin (Debian) or librsvg (Homebrew)." >&2
	exit 1
fi

root=$(cd "$(dirname "$0")/.." && pwd)
case $#:${1-} in
0:)
	scenes=TestDocs out=$root/docs/images
	make -C "$root" agents
	;;
2:--survey)
	mkdir -p "$2"
	scenes=TestSurvey out=$(cd "$2" && pwd)
	;;
*)
	echo "usage: screenshots.sh [--survey DIR]" >&2
	exit 2
	;;
esac

cd "$root"
scripts/need.sh tmux
go mod download
scripts/offline.sh go test -tags agents -count 1 -run "$scenes" ./scripts/screenshots -out "$out"
