#!/bin/sh
# Usage: install-agents.sh DIR PACKAGE@VERSION...
#
# Installs the agent CLIs that the tests run into DIR, unless it holds exactly
# these already. The version "latest" is looked up each time. Nothing is
# installed globally.
set -eu

dir=$1
shift
"$(dirname "$0")/need.sh" npm
for package; do
	case $package in
	*@latest) package=${package%latest}$(npm view "$package" version) ;;
	esac
	shift
	set -- "$@" "$package"
done
[ "$(cat "$dir/installed" 2>/dev/null)" != "$*" ] || exit 0

echo "Installing $* in $dir." >&2
mkdir -p "$dir"
rm -f "$dir/installed"
npm install --prefix "$dir" --save-exact --no-package-lock --no-audit --no-fund "$@"
echo "$*" >"$dir/installed"
