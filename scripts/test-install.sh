#!/bin/sh
# Installs ciurma both ways, from an archive and from a clone of the last
# commit, and has try-install.sh use each far from this checkout.
set -eu
cd "$(dirname "$0")/.."

# $TMPDIR on macOS is too long to hold a socket.
scratch=$(mktemp -d /tmp/ci.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
umask 022
mkdir "$scratch/tools" "$scratch/archive"
ln -s "$(command -v tmux)" "$scratch/tools/tmux"
cp scripts/try-install.sh "$scratch/tools"

user=$(id -u) become=''
if [ "$user" = 0 ] && command -v setpriv >/dev/null; then
	user=65534
	become="setpriv --reuid $user --regid $user --clear-groups"
fi

# try PREFIX VERSION
try() (
	home=$1.home
	mkdir "$home"
	chown "$user" "$home"
	cd "$home"
	# shellcheck disable=SC2086 # $become is a command line, or nothing
	$become env -i HOME="$home" TMUX_TMPDIR="$home" TMPDIR="$home" TERM=xterm SHELL=/bin/sh \
		PATH="$1/bin:$scratch/tools:/usr/bin:/bin" sh "$scratch/tools/try-install.sh" "$1" "$2"
)

echo "From an archive:"
"${MAKE:-make}" -s dist DIST="$scratch/dist" VERSION=1.2.3 PLATFORMS="$(go env GOOS)/$(go env GOARCH)"
(cd "$scratch/dist" && if command -v sha256sum >/dev/null; then sha256sum -c checksums.txt; else shasum -c checksums.txt; fi)
tar -xzf "$scratch"/dist/ciurma_1.2.3_*.tar.gz -C "$scratch/archive" --strip-components 1
try "$scratch/archive" 1.2.3

echo "From a clone:"
git clone --quiet "file://$PWD" "$scratch/source"
git -C "$scratch/source" tag v4.5.6
"${MAKE:-make}" -s -C "$scratch/source" install DESTDIR="$scratch" PREFIX=/clone
rm -rf "$scratch/source"
try "$scratch/clone" 4.5.6

"${MAKE:-make}" -s uninstall PREFIX="$scratch/clone"
if find "$scratch/clone" -type f | grep .; then
	echo "make uninstall left these behind." >&2
	exit 1
fi
