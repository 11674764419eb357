#!/bin/sh
# Usage: test-mac.sh GO-TEST-ARG...
#
# Runs tests with the build tag likemac, each package on a Linux that
# like-mac.sh has shaped like a Mac.
set -eu
cd "$(dirname "$0")/.."

die() {
	printf '%s\n' "$@" >&2
	exit 1
}

if [ "$(uname)" = Darwin ]; then
	echo "This is a Mac, so there is nothing to imitate: run 'make test'."
	exit 0
fi
[ "$(id -u)" = 0 ] || die "Imitating a Mac mounts disks, which takes root. Run: sudo env \"PATH=\$PATH\" make test-mac"
[ -c /dev/fuse ] || die "Imitating a Mac takes FUSE, and there is no /dev/fuse." \
	"Run 'modprobe fuse', or start the container with --privileged."
scripts/need.sh tmux bash perl ps

tools=$PWD/.tools/like-mac
go build -buildvcs=false -tags likemac -o "$tools/" ./cmd/ciurma ./internal/testkit/macdisk
scripts/like-mac.sh "$tools/macdisk" true ||
	die "Cannot imitate a Mac here. It takes namespaces, FUSE and overlay mounts: start a container with --privileged."

CIURMA_TEST_BINARY=$tools/ciurma exec go test -tags likemac -vet=off -count 1 -p 4 -parallel 4 -timeout 20m \
	-exec "'$PWD/scripts/like-mac.sh' '$tools/macdisk'" "$@"
