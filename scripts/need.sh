#!/bin/sh
# Usage: need.sh PROGRAM...
#
# Installs the programs that are missing, with the system's package manager,
# and says so. Where it may not install, it prints the command and fails.
set -eu

have() { command -v "$1" >/dev/null 2>&1; }

die() {
	printf '%s\n' "$@" >&2
	exit 1
}

package_manager() {
	for candidate in apt-get dnf pacman apk brew; do
		if have "$candidate"; then
			echo "$candidate"
			return
		fi
	done
}

# packages PROGRAM prints the packages that provide it.
packages() {
	case $manager:$1 in
	apt-get:cc) echo gcc libc6-dev ;;
	apk:cc) echo gcc musl-dev ;;
	*:cc) echo gcc ;;
	brew:npm) echo node ;;
	*:npm) echo nodejs npm ;;
	dnf:ip) echo iproute ;;
	*:ip) echo iproute2 ;;
	dnf:ps | pacman:ps) echo procps-ng ;;
	*:ps) echo procps ;;
	dnf:shellcheck) echo ShellCheck ;;
	*) echo "$1" ;;
	esac
}

# install_command prints the command line that installs $wanted.
install_command() {
	case $manager in
	apt-get) echo "${sudo}apt-get update -qq && ${sudo}apt-get install -qq -y --no-install-recommends$wanted" ;;
	dnf) echo "${sudo}dnf install -y$wanted" ;;
	pacman) echo "${sudo}pacman -S --needed --noconfirm$wanted" ;;
	apk) echo "${sudo}apk add$wanted" ;;
	brew) echo "brew install$wanted" ;;
	esac
}

# may_install is true if sudo is not needed, needs no password, or can ask for one.
may_install() {
	[ -z "$sudo" ] || { have sudo && { sudo -n true 2>/dev/null || [ -t 0 ]; }; }
}

manager=$(package_manager)
missing='' wanted=''
for program; do
	if ! have "$program"; then
		missing="$missing $program"
		wanted="$wanted $(packages "$program")"
	fi
done
[ -n "$missing" ] || exit 0
[ -n "$manager" ] || die "Missing:$missing. No known package manager is here: install by hand, then try again."

sudo='sudo '
if [ "$manager" = brew ] || [ "$(id -u)" = 0 ]; then
	sudo=''
fi
install=$(install_command)

may_install || die "Missing:$missing. Run this, then try again:" "  $install"
echo "Missing:$missing. Installing with: $install" >&2
DEBIAN_FRONTEND=noninteractive sh -c "$install" >&2 ||
	die "Could not install$missing. Run this, then try again:" "  $install"
