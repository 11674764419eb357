#!/bin/sh
# Usage: test-tmux-versions.sh [VERSION...]
#
# Runs the tmux backend's tests on the oldest and the newest tmux that ciurma
# supports, or on the given versions. Each is installed once, from conda-forge,
# into .tools/tmux-VERSION.
set -eu
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- 3.2a 3.6a

install_tmux() {
	if ! command -v micromamba >/dev/null 2>&1; then
		echo "tmux $1 is installed with micromamba, which is missing: see https://mamba.readthedocs.io" >&2
		exit 1
	fi
	echo "Installing tmux $1 in $2." >&2
	micromamba create --quiet --yes --prefix "$2" --override-channels --channel conda-forge "tmux==$1"
}

for version; do
	prefix=$PWD/.tools/tmux-$version
	[ -x "$prefix/bin/tmux" ] || install_tmux "$version" "$prefix"
	"$prefix/bin/tmux" -V
	PATH=$prefix/bin:$PATH go test -count 1 ./panes/tmux/...
done
