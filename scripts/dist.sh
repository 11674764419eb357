#!/bin/sh
# Usage: dist.sh FOLDER VERSION OS/ARCH...
#
# Makes an archive for each platform in FOLDER, and their checksums. Under its
# top folder an archive is laid out like a PREFIX. 'make dist' runs this.
set -eu
mkdir -p "$1"
dist=$(cd "$1" && pwd) version=$2
shift 2
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022

# The builder's account and extended attributes stay out of the archive.
pack() {
	if tar --version | grep -q 'GNU tar'; then
		tar --owner 0 --group 0 --numeric-owner --sort name "$@"
	else
		COPYFILE_DISABLE=1 tar --uid 0 --gid 0 --numeric-owner --no-xattrs "$@"
	fi
}

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

"${MAKE:-make}" -s share SHARE="$stage/share"
mkdir -p "$stage/share/doc/ciurma"
for document in README* LICENSE* docs; do
	[ ! -e "$document" ] || cp -R "$document" "$stage/share/doc/ciurma"
done

rm -f "$dist"/ciurma_*.tar.gz
for platform; do
	name=ciurma_${version}_${platform%/*}_${platform#*/}
	GOOS=${platform%/*} GOARCH=${platform#*/} "${MAKE:-make}" -s build VERSION="$version" BINARY="$stage/$name/bin/ciurma"
	cp -R "$stage/share" "$stage/$name"
	pack -czf "$dist/$name.tar.gz" -C "$stage" "$name"
done

cd "$dist"
sha256 ciurma_*.tar.gz >checksums.txt
cat checksums.txt
