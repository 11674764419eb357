#!/bin/sh
# Usage: compat.sh COMMIT...
#
# Checks that this checkout keeps what each release gave its users: the exported
# API, the command line, the MCP tools and the stored teams. Each release is
# unpacked from git history into .tools/releases/COMMIT, and built there.
set -eu
cd "$(dirname "$0")/.."

apidiff=$PWD/.tools/bin/apidiff
lister=cmd/ciurma/compat/listcommands

# unpack COMMIT DIR
unpack() {
	if ! git cat-file -e "$1^{commit}" 2>/dev/null; then
		echo "Release $1 is not in this clone. Get the whole history with 'git fetch --unshallow', or clone again." >&2
		exit 1
	fi
	mkdir -p "${2%/*}"
	partial=$(mktemp -d "$2.XXXXXX")
	git archive --output "$partial/source.tar" "$1"
	tar -xf "$partial/source.tar" -C "$partial"
	rm "$partial/source.tar"
	mv "$partial" "$2"
}

# build DIR puts the release's ciurma, and the program that lists its commands, in DIR/bin.
build() {
	mkdir -p "$1/$lister"
	cp "$lister/main.go" "$1/$lister"
	go build -C "$1" -tags compat -buildvcs=false -o bin/ ./cmd/ciurma "./$lister"
}

# compare_api DIR fails on an incompatible change, of which apidiff itself only tells.
compare_api() {
	(cd "$1" && "$apidiff" -m -w api ciurma 2>api.log) || { cat "$1/api.log" >&2 && return 1; }
	changes=$("$apidiff" -m -incompatible "$1/api" ciurma 2>"$1/api.log") || { cat "$1/api.log" >&2 && return 1; }
	[ -z "$changes" ] || { printf 'Incompatible changes to the exported API:\n%s\n' "$changes" >&2 && return 1; }
}

status=0
for commit; do
	release=$PWD/.tools/releases/$commit
	echo "Comparing with release $commit."
	[ -d "$release" ] || unpack "$commit" "$release"
	build "$release"
	compare_api "$release" || status=1
	CIURMA_TEST_RELEASE=$release go test -tags compat -count 1 ./cmd/ciurma/compat || status=1
done
exit "$status"
